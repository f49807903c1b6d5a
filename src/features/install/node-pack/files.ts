// Changing a Registry node pack's files. Only those in its list are the release's; the rest are the user's, and stay.
import { copyFile, lstat, mkdir, readdir, readFile, realpath, rmdir, utimes } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { ifPresent, move, remove, writeAtomic } from "../../../base/files.ts";
import { whenFree } from "../../../base/windows-files.ts";
import { isInside } from "../../../services/workspace.ts";
import { TRACKING } from "../node-packs.ts";
import { staysInside } from "./archive.ts";

/** Added to the name of a shipped file that the user had edited, when a release replaces it. */
const YOURS = ".yours";
/** ComfyUI skips it, by its ending. */
const DRAFT = ".comfy-easel.disabled";

/** What became of a file of the user's that was in a release's way. */
export type FileNote =
  | { kind: "set_aside"; path: string; now: string }
  | { kind: "not_written"; path: string }
  /** The old release could not be fetched, so edits were told by their dates alone. */
  | { kind: "edits_unknown" };

async function listed(folder: string): Promise<string[]> {
  const text = (await ifPresent(readFile(join(folder, TRACKING), "utf8"))) ?? "";
  return text.replaceAll("\\", "/").split(/\r?\n/).filter(staysInside);
}

/** False where a link of the user's, such as `models` on another disk, leads the path out of the node pack. */
async function isWithin(nodePack: string, path: string): Promise<boolean> {
  const real = await ifPresent(realpath(join(nodePack, dirname(path))));
  return real ? isInside(await realpath(nodePack), real) : isWithin(nodePack, dirname(path));
}

/** The listed files that are really there. */
async function shippedFiles(nodePack: string): Promise<string[]> {
  const all = await listed(nodePack);
  const isThere = async (path: string): Promise<boolean> =>
    Boolean((await ifPresent(lstat(join(nodePack, path))))?.isFile()) && isWithin(nodePack, path);
  const there = await Promise.all(all.map(isThere));
  return all.filter((_, index) => there[index]);
}

/** The list is written after a release's files, so one that changed later is an edit. A copy may keep its old `mtime`. */
async function isNewerThanList(nodePack: string, path: string): Promise<boolean> {
  const [file, list] = await Promise.all([lstat(join(nodePack, path)), lstat(join(nodePack, TRACKING))]);
  return file.mtimeMs > list.mtimeMs || file.ctimeMs > list.ctimeMs;
}

/** Whether it holds anything of the user's: a file that is not listed, or an edit. */
export async function isCustomised(nodePack: string): Promise<boolean> {
  const shipped = new Set([TRACKING, ...(await shippedFiles(nodePack))]);
  for (const entry of await readdir(nodePack, { recursive: true, withFileTypes: true })) {
    const path = relative(nodePack, join(entry.parentPath, entry.name)).replaceAll("\\", "/");
    if (entry.isDirectory() || path.includes("__pycache__/")) continue;
    if (!shipped.has(path) || (await isNewerThanList(nodePack, path))) return true;
  }
  return false;
}

/** The release's files that the user has edited: by `base`, the release as published, or without it by their dates. */
export async function editedFiles(nodePack: string, base: string | undefined): Promise<Set<string>> {
  const edited = new Set<string>();
  for (const path of await shippedFiles(nodePack)) {
    const isEdited = base
      ? !(await same(join(nodePack, path), join(base, path)))
      : await isNewerThanList(nodePack, path);
    if (isEdited) edited.add(path);
  }
  return edited;
}

async function same(a: string, b: string): Promise<boolean> {
  const [first, second] = await Promise.all([a, b].map((file) => readFile(file).catch(() => undefined)));
  return Boolean(first && second?.equals(first));
}

export async function sameRelease(a: string, b: string): Promise<boolean> {
  for (const path of [TRACKING, ...(await shippedFiles(a))]) {
    if (!(await same(join(a, path), join(b, path)))) return false;
  }
  return true;
}

async function copy(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  await whenFree(to, () => copyFile(from, to));
}

export function dropDraft(parent: string): Promise<void> {
  return remove(join(parent, DRAFT));
}

/** Makes a new folder that appears whole or not at all. */
export async function copyRelease(from: string, to: string): Promise<void> {
  const draft = join(dirname(to), DRAFT);
  await dropDraft(dirname(to));
  try {
    for (const path of [...(await shippedFiles(from)), TRACKING]) await copy(join(from, path), join(draft, path));
    await move(draft, to);
  } finally {
    await dropDraft(dirname(to));
  }
}

/**
 * Replaces the release in `nodePack` by the one in `source`. An edit stays in place where `base`, the present release
 * as published, shows that the file does not change. Returns what became of each file of the user's that was in the way.
 */
export async function replaceRelease(
  nodePack: string,
  source: string,
  edited: Set<string>,
  base?: string,
): Promise<FileNote[]> {
  const old = new Set(await shippedFiles(nodePack));
  const notes: FileNote[] = [];
  const coming = new Set<string>();
  // What the new release drops goes first, since a file may be making way for a folder of the same name.
  const offered = new Set(await shippedFiles(source));
  for (const path of old.difference(offered)) {
    if (edited.has(path)) notes.push(await setAside(nodePack, path));
    await removeFile(nodePack, path);
  }
  for (const path of offered) {
    const isTaken = !old.has(path) && (await ifPresent(lstat(join(nodePack, path))));
    if (!isTaken && (await isWithin(nodePack, path))) coming.add(path);
    else notes.push({ kind: "not_written", path });
  }
  // The list is written first, so that whatever a crash leaves behind is still known as the release's.
  const list = coming.size === offered.size ? await readFile(join(source, TRACKING)) : [...coming].join("\n");
  await writeAtomic(join(nodePack, TRACKING), list);
  const stillEdited = edited.intersection(coming);
  for (const path of coming) {
    const [file, fresh] = [join(nodePack, path), join(source, path)];
    if (await same(file, fresh)) continue;
    if (edited.has(path)) {
      if (base && (await same(fresh, join(base, path)))) continue;
      stillEdited.delete(path);
      notes.push(await setAside(nodePack, path));
    }
    await dropBytecode(file);
    await copy(fresh, file);
    if (!(await same(file, file + YOURS))) continue;
    await remove(file + YOURS);
    stillEdited.add(path);
  }
  // And again last, so that only edits are newer than it. Some drives keep times to 2 seconds.
  await writeAtomic(join(nodePack, TRACKING), list);
  const later = new Date(Date.now() + 2000);
  for (const path of stillEdited) await utimes(join(nodePack, path), later, later);
  return notes;
}

async function setAside(nodePack: string, path: string): Promise<FileNote> {
  let name = path + YOURS;
  while (await ifPresent(lstat(join(nodePack, name)))) name += YOURS;
  await copyFile(join(nodePack, path), join(nodePack, name));
  return { kind: "set_aside", path, now: name };
}

/** Python trusts bytecode whose source has the same size and was written in the same second. */
function dropBytecode(file: string): Promise<void> {
  return remove(join(dirname(file), "__pycache__"));
}

async function removeFile(nodePack: string, path: string): Promise<void> {
  await remove(join(nodePack, path));
  await dropBytecode(join(nodePack, path));
  // Only an empty folder can be removed so.
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    await rmdir(join(nodePack, folder)).catch(() => {});
  }
}
