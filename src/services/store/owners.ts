// Which process looks after each open run. A run whose owner has gone is anyone's to finish.
import { codeOf } from "../../base/errors.ts";
import type { Database } from "./database.ts";

/** A process id can be used again, so an owner must also have given a sign of life this recently. */
const SILENT_MS = 120_000;

export interface OpenRun {
  id: string;
  /** A living process looks after it. */
  isOwned: boolean;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

export function openRuns(database: Database, server: string): OpenRun[] {
  const rows = database.all<{ id: string; owner: number | null; seenAt: number }>(
    `SELECT id, owner, max(created_at, coalesce(seen_at, 0)) seenAt
     FROM runs LEFT JOIN owners ON pid = owner WHERE is_open AND server = ? ORDER BY number`,
    server,
  );
  const living = new Set([...new Set(rows.map(({ owner }) => owner))].filter((pid) => pid && isAlive(pid)));
  return rows.map(({ id, owner, seenAt }) => ({ id, isOwned: living.has(owner) && Date.now() - seenAt < SILENT_MS }));
}

export function giveSignOfLife(database: Database): void {
  database.transaction(() => {
    database.run("DELETE FROM owners WHERE seen_at < ?", Date.now() - SILENT_MS);
    database.run("INSERT OR REPLACE INTO owners VALUES (?, ?)", process.pid, Date.now());
  });
}

export function disown(database: Database, ids: string[]): void {
  database.transaction(() => {
    for (const id of ids) database.run("UPDATE runs SET owner = NULL WHERE id = ? AND owner = ?", id, process.pid);
  });
}
