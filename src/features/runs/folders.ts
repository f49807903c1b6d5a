// Where a run's files go on this machine, and writing them there.
import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { messageOf, Refusal } from "../../base/errors.ts";
import { ifPresent, writeAtomic } from "../../base/files.ts";
import type { Services } from "../../services/context.ts";
import { claimPath } from "../../services/store/claims.ts";
import type { NewRun, Output, Run } from "../../services/store/run.ts";
import { isInside, realLocation, safeFileName } from "../../services/workspace.ts";

/** The `type` of a copy whose job the server has forgotten, so that nothing says where the original is. */
export const COPY_ONLY = "copy";

export type Content = Uint8Array | AsyncIterable<Uint8Array>;
export type Copy = Required<Pick<Output, "path" | "bytes" | "sha256">>;

/** The second takes what cannot be written to the first. */
export function outputFolders({ workspace }: Services, first = join(workspace.outputRoot, "comfyui")): string[] {
  return [...new Set([first, join(workspace.standIn, "comfyui")])];
}

/** The folders that may hold the files of this run or sweep. */
export function foldersOf({ id, folder }: { id: string; folder?: string }, services: Services): string[] {
  return outputFolders(services, folder).map((each) => join(each, safeFileName(id)));
}

function assertWritable(folder: string): void {
  if (!existsSync(folder)) assertWritable(dirname(folder));
  else if (statSync(folder).isDirectory()) accessSync(folder, constants.W_OK);
  else throw new Error(`${folder} is not a folder`);
}

/** Where new runs are saved; undefined if saving is off. */
export async function chooseOutputFolder(services: Services): Promise<string | undefined> {
  if (services.settings.COMFYUI_DISABLE_WORKSPACE_SAVE) return undefined;
  const reasons: string[] = [];
  for (const folder of outputFolders(services)) {
    try {
      const real = await services.workspace.forWriting(folder);
      assertWritable(real);
      return real;
    } catch (error) {
      reasons.push(messageOf(error));
    }
  }
  const fix = "Set COMFYUI_OUTPUT_DIR to a folder that can be written";
  throw new Refusal("system", `Nothing was queued: its files could not be saved (${reasons.join("; ")}). ${fix}.`);
}

/** The real place of an `output_dir`, if one is given. Refuses unless files can be saved as asked. */
export async function namedFolder(given: string | undefined, services: Services): Promise<string | undefined> {
  if (services.settings.COMFYUI_DISABLE_WORKSPACE_SAVE) {
    throw new Refusal("bad_setting", "COMFYUI_DISABLE_WORKSPACE_SAVE is set, so no folder or name can be chosen.");
  }
  if (!given) return undefined;
  const folder = await services.workspace.forWriting(given);
  try {
    assertWritable(folder);
  } catch (error) {
    throw new Refusal("system", `Nothing was queued: output_dir cannot be written (${messageOf(error)}).`);
  }
  return folder;
}

/**
 * Where one file of a run may be written; the first that takes it counts. A chosen folder gets the results of an open
 * run only: previews would clutter it, and a file that the user has since deleted there should not come back.
 */
export function pathsFor(run: Run, position: number, services: Services): string[] {
  const { saveAs } = run.request;
  const copyName = copyNames(run.files)[position] as string;
  if (!saveAs || !run.isOpen) return foldersOf(run, services).map((folder) => join(folder, copyName));
  const { type } = run.files[position] as Output;
  if (type !== run.files[0]?.type) return [];
  const { name, ext } = parse(copyName);
  const before = run.files.slice(0, position).filter(({ filename }) => parse(filename).ext === ext).length;
  const stem = join(saveAs.folder, saveAs.name ? saveAs.name + (before ? `_${before + 1}` : "") : name);
  // A link among the name's own folders could lead anywhere.
  const isStray = !isInside(realLocation(saveAs.folder), realLocation(dirname(stem)));
  const inside = isStray ? join(saveAs.folder, parse(stem).base) : stem;
  return [claimPath(services.state.database, run.number, position, (n) => numbered(inside, n) + ext)];
}

/** `fox`, `fox (2)`, `fox (3)` */
export const numbered = (name: string, n: number): string => (n > 1 ? `${name} (${n})` : name);

/** The record of a job that was queued some other way. It is nobody's `run:last`. */
export async function foreignRun(id: string, services: Services): Promise<NewRun> {
  const folder = await chooseOutputFolder(services).catch(() => outputFolders(services)[0]);
  return { id, state: "queued", server: services.comfy.server.key, folder, request: {} };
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

/** What is in a run's folder, for a run of which nothing else is known. */
export async function filesInFolder(run: { id: string; folder?: string }, services: Services): Promise<Output[]> {
  for (const folder of foldersOf(run, services)) {
    const names = (await ifPresent(readdir(folder)))?.filter((name) => !name.startsWith(".")).sort() ?? [];
    if (names.length === 0) continue;
    return names.map((filename) => ({
      filename,
      path: join(folder, filename),
      subfolder: "",
      type: COPY_ONLY,
      node: "",
    }));
  }
  return [];
}

export class WrongContent extends Error {}

/** Writes and hashes in one pass. Content that lacks the `expected` hash is not kept. */
export async function writeCopy(path: string, content: Content, expected?: string): Promise<Copy> {
  const hash = createHash("sha256");
  const copy = { path, bytes: 0, sha256: "" };
  function count(chunk: Uint8Array): Uint8Array {
    hash.update(chunk);
    copy.bytes += chunk.length;
    return chunk;
  }
  function verify(): void {
    copy.sha256 = hash.digest("hex");
    if (expected && expected !== copy.sha256) throw new WrongContent();
  }
  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) yield count(chunk);
    verify();
  }
  if (content instanceof Uint8Array) {
    count(content);
    verify();
  }
  await writeAtomic(path, content instanceof Uint8Array ? content : counted(content), { flush: false });
  return copy;
}
