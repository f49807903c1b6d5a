// Which process looks after each open run. A run whose owner has gone is anyone's to finish.
import { isAtWork } from "../../base/process.ts";
import type { Database } from "./database.ts";

const OWNERS_KEPT_MS = 86_400_000;

export interface OpenRun {
  id: string;
  jobId: string;
  /** A living process looks after it. */
  isOwned: boolean;
}

export function openRuns(database: Database, server: string): OpenRun[] {
  const rows = database.all<{ id: string; jobId: string; owner: number | null; seenAt: number }>(
    `SELECT id, coalesce(job_id, id) jobId, owner, max(created_at, coalesce(seen_at, 0)) seenAt
     FROM runs LEFT JOIN owners ON pid = owner WHERE is_open AND server = ? ORDER BY number`,
    server,
  );
  return rows.map(({ owner, seenAt, ...ids }) => ({ ...ids, isOwned: owner !== null && isAtWork(owner, seenAt) }));
}

export function giveSignOfLife(database: Database): void {
  database.transaction(() => {
    database.run("DELETE FROM owners WHERE seen_at < ?", Date.now() - OWNERS_KEPT_MS);
    database.run("INSERT OR REPLACE INTO owners VALUES (?, ?)", process.pid, Date.now());
  });
}

/** Whether a process stands by to finish this server's runs. */
export function hasCollector(database: Database, server: string): boolean {
  const sql = "SELECT pid, seen_at seenAt FROM collectors JOIN owners USING (pid) WHERE server = ?";
  const collector = database.get<{ pid: number; seenAt: number }>(sql, server);
  return collector !== undefined && isAtWork(collector.pid, collector.seenAt);
}

/** False if another process already is. */
export function becomeCollector(database: Database, server: string): boolean {
  return database.transaction(() => {
    if (hasCollector(database, server)) return false;
    giveSignOfLife(database);
    database.run("INSERT OR REPLACE INTO collectors VALUES (?, ?)", server, process.pid);
    return true;
  });
}

/** Checks and resigns in one step, so that a run recorded at that moment either keeps this collector or starts one. */
export function resignIfIdle(database: Database, server: string): boolean {
  return database.transaction(() => {
    if (openRuns(database, server).length > 0) return false;
    database.run("DELETE FROM collectors WHERE server = ? AND pid = ?", server, process.pid);
    return true;
  });
}

export function disown(database: Database, ids: string[]): void {
  database.transaction(() => {
    for (const id of ids) database.run("UPDATE runs SET owner = NULL WHERE id = ? AND owner = ?", id, process.pid);
  });
}
