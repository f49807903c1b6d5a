// What has changed in ComfyUI's output folder since it was last indexed.
import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { sha256 } from "../../base/hash.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Database } from "../../services/store/database.ts";
import { type OutsideFile, OutsideFiles } from "../../services/store/outside.ts";
import { msUntil } from "../runs/follow.ts";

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
export async function changesIn(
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
