// Ready-made requests for everyday jobs, which clients offer as slash commands.
import { matcher, quote } from "../base/text.ts";
import type { Context } from "../services/context.ts";

interface PromptArgument {
  description: string;
  required?: boolean;
  choices?(context: Context): Promise<string[]>;
}

export interface Prompt {
  description: string;
  arguments: Record<string, PromptArgument>;
  /** Each value arrives in quotes. */
  text(given: Record<string, string | undefined>): string;
}

/** The user's own come first. Clients list prompts as they start, which should not load the library. */
async function workflowRefs(context: Context): Promise<string[]> {
  const { knownWorkflows } = await import("../features/library/sources/named.ts");
  const library = (await import("../features/library/search/library.ts")).libraryOf(context);
  const templates = library.templates(context).catch(() => ({ entries: [] }));
  const [own, ...listings] = await Promise.all([knownWorkflows(context), library.packs(), templates]);
  const whole = listings.flatMap(({ entries }) => entries).filter(({ origin }) => origin !== "blueprint");
  return [...own, ...whole.map(({ ref }) => ref)];
}

const workflow: PromptArgument = {
  description: "A saved workflow, a file, a pack or a template",
  choices: workflowRefs,
};

export const PROMPTS: Record<string, Prompt> = {
  picture: {
    description: "Make a picture",
    arguments: {
      subject: { description: "What it shows", required: true },
      workflow,
      shape: { description: "Its aspect ratio", choices: async () => ["1:1", "2:3", "3:2", "9:16", "16:9"] },
    },
    text: ({ subject, workflow = "auto:text-to-image", shape }) =>
      `Make a picture of ${subject}. Call comfyui_workflow_run once, on ${workflow}, with positive_prompt${shape ? ` and aspect_ratio ${shape}` : ""}.`,
  },
  repaint: {
    description: "Change one part of a picture",
    arguments: {
      change: { description: "What to change, and into what", required: true },
      picture: { description: "A file. Unset: the last result" },
    },
    text: ({ change, picture = "run:last" }) =>
      `In the picture ${picture}, make this change: ${change}. Look at it with comfyui_show_output, then run auto:inpaint with that image, a mask around the part and a prompt for what should be there.`,
  },
  batch: {
    description: "Put a folder or a table through a workflow",
    arguments: {
      source: { description: "A folder of media, or a table of prompts", required: true },
      workflow: { ...workflow, required: true },
    },
    text: ({ source, workflow }) =>
      `Run ${workflow} with each: ${source}. Do a dry run first, tell me the count, time and price, and then start it.`,
  },
  find: {
    description: "Find an earlier picture",
    arguments: { query: { description: "Such as: fox last week", required: true } },
    text: ({ query }) => `Find my earlier pictures with comfyui_show_output and the query ${query}.`,
  },
  set_up: {
    description: "Get a workflow running",
    arguments: { workflow: { ...workflow, required: true } },
    text: ({ workflow }) =>
      `Get ${workflow} running. Call comfyui_apply_manifest with dry_run, and tell me what is missing and how large it is before you install anything.`,
  },
};

export function promptText({ text }: Prompt, given: Record<string, string>): string {
  const filled = Object.entries(given).filter(([, value]) => value.trim());
  return text(Object.fromEntries(filled.map(([name, value]) => [name, quote(value.trim(), 10_000)])));
}

/** A server that is away has none to offer, which is no error while someone types. */
export async function completionsOf(
  argument: PromptArgument | undefined,
  typed: string,
  context: Context,
): Promise<string[]> {
  const fitting = ((await argument?.choices?.(context).catch(() => [])) ?? []).filter(matcher(typed));
  return fitting.sort((a, b) => Number(b.startsWith(typed)) - Number(a.startsWith(typed)));
}
