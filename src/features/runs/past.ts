// Finding a file that an earlier run made.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { listSome, quote } from "../../base/text.ts";
import { isFinished } from "../../services/comfy/job.ts";
import type { Context } from "../../services/context.ts";
import { copyFolders, locateOutputs, type Output } from "./collect.ts";
import { isSweepId } from "./sweep/record.ts";

export interface OutputChoice {
  /** With or without its subfolder. */
  filename?: string;
  subfolder?: string;
  source_type?: string;
}

/** The `type` of a copy whose job the server has forgotten, so that nothing says where the original is. */
export const COPY_ONLY = "copy";

export function pathOnServer({ subfolder, filename }: Pick<Output, "subfolder" | "filename">): string {
  return [subfolder.replaceAll("\\", "/"), filename].filter(Boolean).join("/");
}

/** How far back `last` looks for a job of this user's. */
const LOOK_BACK = 32;

/** `last` is this user's newest run that made a file: on a shared server the newest of all could be anyone's. */
export async function runId(given: string, { comfy }: Context): Promise<string> {
  if (isSweepId(given)) throw new Refusal("uncoded", `${given} is a sweep. Give the prompt_id of one of its runs.`);
  if (given.toLowerCase() !== "last") return given;
  for (const job of await comfy.jobs.recent(LOOK_BACK)) {
    if (job.state === "succeeded" && job.files.length > 0 && (await comfy.isOurs(job))) return job.id;
  }
  throw new Refusal(
    "uncoded",
    "None of the server's recent runs was made through comfy-easel by this user. Give a prompt_id.",
  );
}

/** A restart empties ComfyUI's history, but the copies on this machine stay. */
export async function copiesOf(id: string, context: Context): Promise<Output[]> {
  for (const folder of copyFolders(id, context)) {
    const names = (await ifPresent(readdir(folder)))?.filter((name) => !name.startsWith(".")).sort();
    if (!names?.length) continue;
    return Promise.all(
      names.map(async (filename) => {
        const path = await context.workspace.forUpload(join(folder, filename));
        return { filename, path, subfolder: "", type: COPY_ONLY, node: "" };
      }),
    );
  }
  return [];
}

export async function outputsOfRun(given: string, context: Context): Promise<Output[]> {
  const id = await runId(given, context);
  const job = await context.comfy.jobs.get(id);
  if (job && !isFinished(job))
    throw new Refusal("uncoded", `${id} is still ${job.state}. Call comfyui_wait_for_workflow first.`);
  if (job) return locateOutputs(job, context);
  const copies = await copiesOf(id, context);
  if (copies.length > 0) return copies;
  throw new Refusal(
    "uncoded",
    `ComfyUI does not know prompt_id ${quote(id)}, and none of its files is saved here. comfyui_show_output with no arguments lists recent runs.`,
  );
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
  throw new Refusal("uncoded", `That run made no ${what}${wanted ? ` named ${quote(wanted)}` : ""}.${made}`);
}

export function listOutputs(outputs: Output[], max?: number): string {
  return listSome(
    outputs.map((output) => quote(pathOnServer(output), 255)),
    max,
  );
}
