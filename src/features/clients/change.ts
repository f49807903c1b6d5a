// A change to one client's file: planned first, so that it can be shown, and then made.
import { access, constants, mkdir, mkdtemp, readlink, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf, failureCodeOf, messageOf } from "../../base/errors.ts";
import { remove, writeAtomic } from "../../base/files.ts";
import { readForEditing } from "../../base/text-file.ts";
import { isOurs, launchIn } from "./entry.ts";
import { CannotEdit, type Config, parseConfig, withEntry, withoutEntry } from "./merge.ts";
import type { Client, Launch } from "./table.ts";

export interface Change {
  file: string;
  /** The file's text, or undefined for no file. */
  before: string | undefined;
  after: string | undefined;
  /** The entry that has our name belongs to another server. */
  foreign: boolean;
}

async function onDisk<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (failureCodeOf(error) === "invalid_file" && !(error instanceof CannotEdit)) throw new CannotEdit("encoding");
    throw codeOf(error) ? new CannotEdit("system", messageOf(error)) : error;
  }
}

export async function readConfig(client: Client, file: string): Promise<Config & { content: string | undefined }> {
  const content = await onDisk(() => readForEditing(file));
  return { ...(await parseConfig(client, content)), content };
}

export async function planChange(client: Client, file: string, launch: Launch, remove: boolean): Promise<Change> {
  const config = await readConfig(client, file);
  const { content: before, entry } = config;
  const foreign = entry != null && !isOurs(launchIn(config), launch);
  if (!remove) return { file, before, after: withEntry(client, config, launch), foreign };
  if (entry === undefined) return { file, before, after: before, foreign };
  const rest = withoutEntry(client, config);
  return { file, before, after: rest === client.ownFile ? undefined : rest, foreign };
}

/** A rename would replace a file that its owner, or a tool such as Nix, has made read-only. */
async function isWritable(file: string): Promise<boolean> {
  const allowed = await access(file, constants.W_OK).then(
    () => true,
    () => false,
  );
  return allowed && ((await stat(file)).mode & 0o200) !== 0;
}

/** Away from the original, which may be in a repository: configs hold other servers' keys. */
async function backUp(file: string, content: string, backups: string): Promise<string> {
  await mkdir(backups, { recursive: true });
  const folder = await mkdtemp(join(backups, `${new Date().toISOString().slice(0, 19).replaceAll(":", "")}-`));
  const backup = join(folder, basename(file));
  await writeAtomic(backup, content, { mode: 0o600 });
  return backup;
}

async function create(file: string, content: string): Promise<void> {
  // A link to a file that does not exist yet must stay a link.
  const target = resolve(dirname(file), await readlink(file).catch(() => file));
  await writeAtomic(target, content, { mode: 0o600 });
}

/** Returns where the old file was saved, if there was one. */
export function applyChange({ file, before, after }: Change, backups: string): Promise<string | undefined> {
  async function expect(content: string | undefined): Promise<void> {
    // Some clients rewrite their file while they run.
    if ((await readForEditing(file)) !== content) throw new CannotEdit("changed");
  }
  return onDisk(async () => {
    if (before !== undefined && !(await isWritable(file))) throw new CannotEdit("readOnly");
    const backup = before === undefined ? undefined : await backUp(file, before, backups);
    await expect(before);
    if (after === undefined) await remove(file);
    else await (before === undefined ? create(file, after) : writeAtomic(file, after));
    await expect(after);
    return backup;
  });
}
