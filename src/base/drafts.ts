// The file that a write goes to before it takes its name, and clearing up those of a process that was killed.
import { readdir, rm, stat } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { isAlive } from "./process.ts";

const DRAFT = /^\..*?\.(?:(\d+)@([\w-]*)\.)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.tmp$/;
/** For a draft whose writer cannot be asked, as on a shared drive. */
const ABANDONED_AFTER_MS = 60 * 60_000;
const LOOK_EVERY_MS = 10 * 60_000;

const MACHINE = hostname().replace(/\W/g, "-").slice(0, 24);
const lookedAt = new Map<string, number>();

export function draftFor(target: string): string {
  const name = `.${basename(target).slice(0, 40)}.${process.pid}@${MACHINE}.${crypto.randomUUID()}.tmp`;
  return join(dirname(target), name);
}

/** Never rejects: tidying up must not fail a write. */
export async function clearAbandonedDrafts(folder: string): Promise<void> {
  if (Date.now() - (lookedAt.get(folder) ?? 0) < LOOK_EVERY_MS) return;
  lookedAt.set(folder, Date.now());
  for (const name of await readdir(folder).catch(() => [])) {
    const [isDraft, pid, writer] = DRAFT.exec(name) ?? [];
    if (!isDraft) continue;
    const path = join(folder, name);
    const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? Infinity;
    if ((writer === MACHINE && !isAlive(Number(pid))) || Date.now() - written > ABANDONED_AFTER_MS)
      await rm(path, { force: true }).catch(() => {});
  }
}
