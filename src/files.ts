// Reading and writing files so that a crash or a full disk never leaves half of one.
import { chmod, link, mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf, Refusal } from "./errors.ts";

/** The result of a file operation, or undefined when there is no such file. */
export async function ifPresent<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export interface WriteOptions {
  /** False refuses a name that is taken. */
  overwrite?: boolean;
  /** Unset: the mode of the file that is replaced. */
  mode?: number;
  /** False skips waiting for the disk, for what can be fetched again. */
  flush?: boolean;
}

/** Makes the folder, writes beside the target, then renames. A symlink is written through, not replaced. */
export async function writeAtomic(
  file: string,
  data: string | Uint8Array | AsyncIterable<Uint8Array>,
  { overwrite = true, mode, flush = true }: WriteOptions = {},
): Promise<void> {
  const existing = await ifPresent(stat(file));
  if (existing && !overwrite) throw alreadyExists(file);
  const target = existing ? await realpath(file) : file;
  const draft = join(dirname(target), `.${basename(target).slice(0, 60)}.${crypto.randomUUID()}.tmp`);
  const finalMode = mode ?? existing?.mode;
  await mkdir(dirname(target), { recursive: true });
  try {
    await writeFile(draft, data, { mode: finalMode, flush });
    if (finalMode !== undefined) await chmod(draft, finalMode);
    await (overwrite ? rename(draft, target) : claim(draft, target));
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/** A hard link fails if the name was taken meanwhile. Drives without hard links get a plain rename. */
async function claim(draft: string, target: string): Promise<void> {
  try {
    await link(draft, target);
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw alreadyExists(target);
    return rename(draft, target);
  }
  await rm(draft);
}

function alreadyExists(file: string): Refusal {
  return new Refusal(`${file} already exists. Choose another name, or pass overwrite: true.`);
}
