// Reading and writing files so that a crash or a full disk never leaves half of one.
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  linkSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { clearAbandonedDrafts, draftFor } from "./drafts.ts";
import { codeOf, Refusal } from "./errors.ts";
import { requireValidName, whenFree } from "./windows-files.ts";

/** The result of a file operation, or undefined when there is no such file. */
export async function ifPresent<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Renames a file or a folder, replacing a file at `to`. On Windows it waits for whoever has either open. */
export function move(from: string, to: string): Promise<void> {
  return whenFree(existsSync(to) ? to : from, () => renameSync(from, to));
}

/** Deletes a file or a folder, if it is there. On Windows it waits for whoever has it open. */
export function remove(path: string): Promise<void> {
  return whenFree(path, () => rm(path, { recursive: true, force: true }));
}

export interface WriteOptions {
  /** False refuses a name that is taken. */
  overwrite?: boolean;
  /** Unset: the mode of the file that is replaced. */
  mode?: number;
  /** False skips waiting for the disk, for what can be fetched again. */
  flush?: boolean;
}

/**
 * Makes the folder, writes beside the target, then renames. A symlink is written through, not replaced.
 * Only waiting for a stream or the disk is worth a worker thread: the rest takes less time than waking one.
 */
export async function writeAtomic(
  file: string,
  data: string | Uint8Array | AsyncIterable<Uint8Array>,
  { overwrite = true, mode, flush = true }: WriteOptions = {},
): Promise<void> {
  requireValidName(file);
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing && !overwrite) throw alreadyExists(file);
  const target = existing ? realpathSync(file) : file;
  if (existing) requireWritable(target, existing);
  const draft = draftFor(target);
  const finalMode = mode ?? existing?.mode;
  const isNewFolder = mkdirSync(dirname(target), { recursive: true }) !== undefined;
  const clearing = isNewFolder || clearAbandonedDrafts(dirname(target));
  if (flush) await clearing;
  try {
    const isQuick = !flush && (typeof data === "string" || data instanceof Uint8Array);
    if (isQuick) writeFileSync(draft, data, { mode: finalMode });
    else await writeFile(draft, data, { mode: finalMode, flush });
    if (existing) keepOwner(draft, existing);
    if (finalMode !== undefined) chmodSync(draft, finalMode);
    await (overwrite ? move : claim)(draft, target);
  } catch (error) {
    await discard(draft);
    throw error;
  }
}

/** A rename needs no right to the file that it replaces, and root needs none at all, so both are checked here. */
function requireWritable(file: string, { mode }: Stats): void {
  try {
    accessSync(file, constants.W_OK);
    if (mode & 0o222) return;
  } catch {}
  throw new Refusal("not_allowed", `${file} is read-only. Make it writable, or save under another name.`);
}

/** Only root can give a file away. Anyone else keeps at least its group, if they are in it. */
function keepOwner(draft: string, { uid, gid }: Stats): void {
  try {
    chownSync(draft, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {}
}

/** A hard link fails if the name was taken meanwhile. Drives without hard links get a plain rename. */
async function claim(draft: string, target: string): Promise<void> {
  try {
    linkSync(draft, target);
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw alreadyExists(target);
    await move(draft, target);
  }
  await discard(draft);
}

/** A draft that cannot be deleted changes nothing about how the write went. */
function discard(draft: string): Promise<void> {
  return whenFree(draft, () => rmSync(draft, { force: true })).catch(() => {});
}

function alreadyExists(file: string): Refusal {
  return new Refusal("already_exists", `${file} already exists. Choose another name, or pass overwrite: true.`);
}
