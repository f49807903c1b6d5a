// Brings what was made without us into the search index: the media in ComfyUI's output folder, and the prompts inside.
import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pool } from "../../base/async.ts";
import { sha256 } from "../../base/hash.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Context } from "../../services/context.ts";
import type { Database } from "../../services/store/database.ts";
import { type OutsideFile, OutsideFiles, pathOf } from "../../services/store/outside.ts";
import { msUntil } from "../runs/follow.ts";
import { promptInFile } from "../runs/outside.ts";
import { pathOnServer } from "../runs/past.ts";
import { type Entry, putEntries, removeEntry } from "./entries.ts";
import { summarise } from "./summary.ts";

const STEP = 250;
const READ_AT_ONCE = 8;
/** A file that is written over does not change its folder's time, so that time is trusted only for a while. */
const TRUSTED_MS = 60_000;
/** Some file systems keep times to 2 s, and a new file may still be being written. */
const SETTLED_MS = 3000;

interface Listing {
  modifiedAt: number;
  listedAt: number;
  subfolders: string[];
}

/** The folders in which this process found nothing left to index, by path. */
const listings = new WeakMap<Database, Map<string, Listing>>();

/** Links are not followed, so that nothing outside the folder is read. */
function list(root: string, subfolder: string): { files: OutsideFile[]; subfolders: string[] } {
  const files: OutsideFile[] = [];
  const subfolders: string[] = [];
  for (const entry of readdirSync(join(root, subfolder), { withFileTypes: true })) {
    const filename = entry.name;
    if (filename.startsWith(".")) continue;
    if (entry.isDirectory()) subfolders.push(posix.join(subfolder, filename));
    if (!entry.isFile() || kindOfName(filename) === "other") continue;
    const path = join(root, subfolder, filename);
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) continue;
    const [bytes, modifiedAt] = [found.size, Math.floor(found.mtimeMs)];
    files.push({
      id: sha256(`${path} ${bytes} ${modifiedAt}`).slice(0, 16),
      root,
      subfolder,
      filename,
      bytes,
      modifiedAt,
    });
  }
  return { files, subfolders };
}

/** What the index lacks, and what it has that is gone. */
async function changesIn(
  root: string,
  deadline: number,
  database: Database,
): Promise<{ added: OutsideFile[]; gone: OutsideFile[]; isWhole: boolean }> {
  const stored = new OutsideFiles(database);
  const trusted = listings.get(database) ?? new Map<string, Listing>();
  listings.set(database, trusted);
  const [added, gone]: [OutsideFile[][], OutsideFile[][]] = [[], []];
  const subfolders = new Set([""]);
  for (const subfolder of subfolders) {
    if (added.length > 0 && msUntil(deadline) <= 0) return { added: added.flat(), gone: gone.flat(), isWhole: false };
    const path = join(root, subfolder);
    const listedAt = Date.now();
    let listing = trusted.get(path);
    try {
      const modifiedAt = statSync(path).mtimeMs;
      if (listing?.modifiedAt !== modifiedAt || listedAt - listing.listedAt > TRUSTED_MS) {
        const { files, subfolders } = list(root, subfolder);
        const known = new Map(stored.in(root, subfolder).map((file) => [file.id, file]));
        const fresh = files.filter(({ id }) => !known.delete(id));
        listing = { modifiedAt, listedAt, subfolders };
        if (fresh.length > 0) added.push(fresh);
        if (known.size > 0) gone.push([...known.values()]);
        if (fresh.length + known.size === 0 && listedAt - modifiedAt > SETTLED_MS) trusted.set(path, listing);
        await setImmediate();
      }
    } catch (error) {
      // A folder that cannot be read is passed over.
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
    }
    for (const inner of listing?.subfolders ?? []) subfolders.add(inner);
  }
  for (const subfolder of stored.subfolders(root))
    if (!subfolders.has(subfolder)) gone.push(stored.in(root, subfolder));
  return { added: added.flat(), gone: gone.flat(), isWhole: true };
}

async function entryOf(file: OutsideFile, context: Context): Promise<Entry> {
  const summary = summarise(await promptInFile(pathOf(file), context));
  return { id: file.id, createdAt: file.modifiedAt, state: "succeeded", summary, files: [pathOnServer(file)] };
}

/** Newest first. False if time ran out first; the next search goes on from there. */
export async function indexFiles(root: string, deadline: number, context: Context): Promise<boolean> {
  const { database } = context.state;
  const stored = new OutsideFiles(database);
  const { added, gone, isWhole } = await changesIn(root, deadline, database);
  if (gone.length > 0) {
    database.transaction(() => {
      for (const { id } of gone) {
        stored.remove(id);
        removeEntry(database, id);
      }
    });
  }
  added.sort((a, b) => b.modifiedAt - a.modifiedAt);
  for (let start = 0; start < added.length; start += STEP) {
    if (start > 0 && msUntil(deadline) <= 0) return false;
    context.signal.throwIfAborted();
    const files = added.slice(start, start + STEP);
    const entries = await pool(files, READ_AT_ONCE, (file) => entryOf(file, context));
    database.transaction(() => {
      for (const file of files) stored.add(file);
      putEntries(
        database,
        entries.filter(({ id }) => !stored.isMadeByRun(id)),
      );
    });
  }
  return isWhole;
}
