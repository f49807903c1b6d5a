// Bringing a finished job's files to this machine, unchanged.
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Job, ServerFile } from "../comfy/job.ts";
import type { Context } from "../context.ts";
import { messageOf } from "../errors.ts";
import { writeAtomic } from "../files.ts";
import { safeFileName } from "../guards/workspace.ts";

export interface Output extends ServerFile {
  node: string;
  /** Where the copy on this machine is. */
  path?: string;
  /** Why there is no copy, though one was wanted. */
  problem?: string;
}

const GONE = "no longer on the server";

/** Copies under way, so that a second wait joins the first one's download. */
const copying = new Map<string, Promise<Pick<Output, "path" | "problem">>>();

/** Saved results first, then previews. */
export function outputsOf(job: Job): Output[] {
  const distinct = new Map(job.files.map((file) => [`${file.type}/${file.subfolder}/${file.filename}`, file]));
  return [...distinct.values()].sort((a, b) => Number(b.type === "output") - Number(a.type === "output"));
}

export async function saveOutputs(job: Job, context: Context): Promise<Output[]> {
  const outputs = outputsOf(job);
  if (context.settings.COMFYUI_DISABLE_WORKSPACE_SAVE) return outputs;
  const taken = new Set<string>();
  const saved: Output[] = [];
  for (const output of outputs) {
    const place = join("comfyui", safeFileName(job.id), freeName(safeFileName(output.filename), taken));
    const copy = copying.get(place) ?? copyOut(output, place, context).finally(() => copying.delete(place));
    copying.set(place, copy);
    saved.push({ ...output, ...(await copy) });
  }
  return saved;
}

/** From the copy if there is one, since the server may have given the name to another job's file by now. */
export async function bytesOf(output: Output, { comfy }: Context): Promise<Uint8Array | undefined> {
  return output.path ? readFile(output.path) : (await comfy.files.view(output))?.bytes();
}

/** Two subfolders can hold the same name, and some file systems ignore case. */
function freeName(name: string, taken: Set<string>): string {
  let free = name;
  for (let copy = 2; taken.has(free.toLowerCase()); copy++) free = name.replace(/(\.[^.]*)?$/, ` (${copy})$1`);
  taken.add(free.toLowerCase());
  return free;
}

async function copyOut(
  file: ServerFile,
  place: string,
  { comfy, workspace }: Context,
): Promise<Pick<Output, "path" | "problem">> {
  let problem = "";
  for (const root of [workspace.outputRoot, workspace.standIn]) {
    try {
      const path = await workspace.forWriting(join(root, place));
      if (await stat(path).catch(() => undefined)) return { path };
      const response = await comfy.files.view(file);
      if (!response) return { problem: GONE };
      await writeAtomic(path, response.body ?? "", { flush: false });
      return { path };
    } catch (error) {
      problem = `not saved: ${messageOf(error)}`;
    }
  }
  return { problem };
}
