// Which run has which name in a folder that the user chose. A name is claimed before its file is written, so that
// after a kill the file is known to be ours, and so that two processes never pick the same one.
import { lstatSync } from "node:fs";
import type { Database } from "./database.ts";

/** The path that this file of the run has claimed: `pathOf(n)` for the lowest free n, counted from 1. */
export function claimPath(database: Database, run: number, position: number, pathOf: (n: number) => string): string {
  return database.transaction(() => {
    const own = database.get<{ path: string }>("SELECT path FROM claims WHERE run = ? AND position = ?", run, position);
    if (own) return own.path;
    for (let n = 1; ; n++) {
      const path = pathOf(n);
      if (lstatSync(path, { throwIfNoEntry: false })) continue;
      const sql = "SELECT run, is_open isOpen FROM claims JOIN runs ON number = run WHERE path = ?";
      const earlier = database.get<{ run: number; isOpen: number }>(sql, path);
      if (earlier?.isOpen) continue;
      // That run's file has been deleted, and the new one must not pass for it.
      if (earlier) database.run("UPDATE files SET path = NULL WHERE run = ? AND path = ?", earlier.run, path);
      database.run("INSERT OR REPLACE INTO claims VALUES (?, ?, ?)", path, run, position);
      return path;
    }
  });
}

/** Whether a run of this group made the file. */
export function isClaimedBy(database: Database, groupId: string, path: string): boolean {
  const sql = "SELECT 1 FROM claims JOIN runs ON number = run WHERE path = ? AND group_id = ?";
  return database.get(sql, path, groupId) !== undefined;
}
