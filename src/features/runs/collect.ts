// Bringing a finished job's files to this machine, unchanged.
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { isSmall, Unreachable } from "../../services/comfy/http.ts";
import { fileKey, type Job, type ServerFile } from "../../services/comfy/job.ts";
import type { Context } from "../../services/context.ts";
import { safeFileName } from "../../services/workspace.ts";
import { isSameFile, Origins } from "./origin.ts";

export interface Output extends ServerFile {
  node: string;
  /** Where the copy on this machine is. */
  path?: string;
  /** Why there is no copy, though one was wanted. */
  problem?: string;
}

type Saved = Pick<Output, "path" | "problem">;
type Content = Parameters<typeof writeAtomic>[1];

/** The pauses double up to this, and add up to about the time that ComfyUI takes to restart. */
const LONGEST_PAUSE_MS = 30_000;
const STRANDED = "not saved, but comfyui_show_output finds it by its filename once the server is back";
const GONE = "no longer on the server";
const REPLACED = "deleted from the server, which has given its name to another job's file";

/** Copies under way, so that a second wait joins the first one's download. */
const copying = new Map<string, Promise<Saved>>();

/** Saved results first, then previews. */
export function outputsOf(job: Job): Output[] {
  const distinct = new Map(job.files.map((file) => [fileKey(file), file]));
  return [...distinct.values()].sort((a, b) => Number(b.type === "output") - Number(a.type === "output"));
}

/** Where a job's copies go: the second folder takes what cannot be written to the first. */
export function copyFolders(id: string, { workspace }: Context): string[] {
  return [workspace.outputRoot, workspace.standIn].map((root) => join(root, "comfyui", safeFileName(id)));
}

/** Two subfolders can hold the same name, and some file systems ignore case. */
function copyNames(outputs: Output[]): string[] {
  const taken = new Set<string>();
  return outputs.map(({ filename }) => {
    const name = safeFileName(filename);
    let free = name;
    for (let copy = 2; taken.has(free.toLowerCase()); copy++) free = name.replace(/(\.[^.]*)?$/, ` (${copy})$1`);
    taken.add(free.toLowerCase());
    return free;
  });
}

async function findCopy(id: string, name: string, context: Context): Promise<string | undefined> {
  for (const folder of copyFolders(id, context)) {
    const path = join(folder, name);
    if (await stat(path).catch(() => undefined)) return context.workspace.forWriting(path);
  }
  return undefined;
}

async function earlierCopy(job: Job, output: Output, origins: Origins, context: Context): Promise<Saved> {
  const { maker, replaced } = await origins.of(job, output);
  const made = maker ? outputsOf(maker) : [];
  const name = copyNames(made)[made.findIndex((each) => isSameFile(each, output))];
  const path = maker && name && (await findCopy(maker.id, name, context));
  return path ? { path } : replaced ? { problem: REPLACED } : {};
}

export interface CollectOptions {
  /** The job was queued by this very call, so only a cached result can be another job's by now. */
  isNew?: boolean;
  origins?: Origins;
}

/** The job's files, each with the copy of it that is already here, if there is one. Nothing is downloaded. */
export function locateOutputs(job: Job, context: Context, options: CollectOptions = {}): Promise<Output[]> {
  const { isNew, origins = new Origins(context.comfy) } = options;
  const outputs = outputsOf(job);
  const names = copyNames(outputs);
  return Promise.all(
    outputs.map(async (output, index) => {
      if (isNew && !job.cachedOutputs.includes(output.node)) return output;
      const path = await findCopy(job.id, names[index] as string, context);
      return { ...output, ...(path ? { path } : await earlierCopy(job, output, origins, context)) };
    }),
  );
}

export async function saveOutputs(job: Job, context: Context, options?: CollectOptions): Promise<Output[]> {
  const outputs = await locateOutputs(job, context, options);
  if (context.settings.COMFYUI_DISABLE_WORKSPACE_SAVE) return outputs;
  const names = copyNames(outputs);
  const saved: Output[] = [];
  for (const [index, output] of outputs.entries()) {
    // One wait for the server is enough.
    if (saved.at(-1)?.problem?.startsWith(STRANDED)) output.problem ??= STRANDED;
    const name = names[index] as string;
    const key = join(copyFolders(job.id, context)[0] as string, name);
    const copy = copying.get(key) ?? copyOut(job.id, name, output, context).finally(() => copying.delete(key));
    copying.set(key, copy);
    saved.push({ ...output, path: undefined, ...(await copy) });
  }
  return saved;
}

async function copyOut(id: string, name: string, output: Output, context: Context): Promise<Saved> {
  if (output.problem) return { problem: output.problem };
  if (output.path && output.path === (await findCopy(id, name, context))) return { path: output.path };
  return saveCopy(id, name, context, async () => {
    if (output.path) return createReadStream(output.path);
    const response = await context.comfy.files.view(output);
    return response && isSmall(response) ? response.bytes() : response?.body;
  });
}

/** Writes a file into the first of a job's folders that takes it. A server that has gone away is waited for. */
export async function saveCopy(
  id: string,
  name: string,
  context: Context,
  read: () => Promise<Content | null | undefined>,
): Promise<Saved> {
  const folders = copyFolders(id, context);
  for (let pause = 100; ; pause *= 2) {
    try {
      const [content, path] = await Promise.all([read(), context.workspace.forWriting(join(folders[0] ?? "", name))]);
      if (content === undefined) return { problem: GONE };
      await writeAtomic(path, content ?? "", { flush: false });
      return { path };
    } catch (error) {
      const isAway = error instanceof Unreachable;
      if (isAway && pause > LONGEST_PAUSE_MS) return { problem: `${STRANDED}: ${error.message}` };
      if (isAway) await sleep(pause);
      else if (folders.shift() && folders.length === 0) return { problem: `not saved: ${messageOf(error)}` };
    }
  }
}

/** Settles when no file of this job is on its way here. */
export async function copiesSettled(id: string, context: Context): Promise<void> {
  const [folder = ""] = copyFolders(id, context);
  await Promise.allSettled(Array.from(copying, ([key, copy]) => key.startsWith(folder) && copy));
}

/** The server's own file, unless its name is known to be another job's by now. */
export async function originalOf(output: Output, { comfy, signal }: Context): Promise<Response | undefined> {
  return output.problem === REPLACED ? undefined : comfy.files.view(output, signal);
}

export async function bytesOf(output: Output, context: Context): Promise<Uint8Array | undefined> {
  return output.path ? readFile(output.path) : (await originalOf(output, context))?.bytes();
}
