// Finding a file that an earlier run made.
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Output, Run } from "../../services/store/run.ts";
import { isLast, requireRun } from "./find.ts";
import { COPY_ONLY } from "./folders.ts";
import { deadlineIn } from "./follow.ts";
import { settle } from "./wait.ts";

export interface OutputChoice {
  /** With or without its subfolder. */
  filename?: string;
  subfolder?: string;
  source_type?: string;
}

export function pathOnServer({ subfolder, filename }: Pick<Output, "subfolder" | "filename">): string {
  return [subfolder.replaceAll("\\", "/"), filename].filter(Boolean).join("/");
}

/** `last` is the newest run, whatever became of it: an older one's picture is never what was meant. */
export async function endedRun(given: string, context: Context): Promise<Run> {
  const found = await requireRun(given, context);
  const seconds = found.endedAt ? LIMITS.waitSeconds / 2 : 0;
  const run = await settle(found, deadlineIn(seconds), context, { isLookOnly: true });
  if (run && "reason" in run) throw new Refusal("unreachable", run.reason);
  if (!run || "status" in run) {
    throw new Refusal("busy", `${found.id} is still ${run?.status ?? "queued"}. Call comfyui_wait_for_workflow first.`);
  }
  if (isLast(given) && run.state !== "succeeded") {
    throw new Refusal("conflict", `The newest run, ${run.id}, did not succeed (${run.state}). Give a prompt_id.`);
  }
  if (run.server === context.comfy.server.key) return run;
  return { ...run, files: run.files.map((file) => ({ ...file, server: run.server })) };
}

export async function outputsOfRun(given: string, context: Context): Promise<Output[]> {
  return (await endedRun(given, context)).files;
}

/** The outputs that fit, never none. Previews count only where nothing that fits was saved. */
export function chooseOutputs(outputs: Output[], choice: OutputChoice, what = "file"): [Output, ...Output[]] {
  const wanted = choice.filename && pathOnServer({ subfolder: choice.subfolder ?? "", filename: choice.filename });
  const fitting = outputs.filter((output) => {
    if (output.type === COPY_ONLY) return !wanted || wanted.split("/").at(-1) === output.filename;
    return output.type === (choice.source_type ?? output.type);
  });
  const exact = fitting.filter((output) => !wanted || output.type === COPY_ONLY || pathOnServer(output) === wanted);
  const named = exact.length > 0 ? exact : fitting.filter((output) => output.filename === wanted);
  const [first, ...rest] = named.filter((output) => output.type === named[0]?.type);
  if (first) return [first, ...rest];
  const made = outputs.length > 0 ? ` It made ${listOutputs(outputs)}.` : "";
  throw new Refusal("not_found", `That run made no ${what}${wanted ? ` named ${quote(wanted)}` : ""}.${made}`);
}

export function listOutputs(outputs: Output[], max?: number): string {
  return listSome(
    outputs.map((output) => quote(pathOnServer(output), 255)),
    max,
  );
}
