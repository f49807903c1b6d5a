// Which process looks after each open run. A run whose owner has gone is anyone's to finish.
import { codeOf } from "../../base/errors.ts";
import type { Database } from "./database.ts";

/** A process id can be used again, so an owner must also have given a sign of life this recently. */
const SILENT_MS = 120_000;

export interface OpenRun {
  id: string;
  jobId: string;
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
  const rows = database.all<{ id: string; jobId: string; owner: number | null; seenAt: number }>(
    `SELECT id, coalesce(job_id, id) jobId, owner, max(created_at, coalesce(seen_at, 0)) seenAt
     FROM runs LEFT JOIN owners ON pid = owner WHERE is_open AND server = ? ORDER BY number`,
    server,
  );
  const living = new Set([...new Set(rows.map(({ owner }) => owner))].filter((pid) => pid && isAlive(pid)));
  return rows.map(({ owner, seenAt, ...ids }) => ({
    ...ids,
    isOwned: living.has(owner) && Date.now() - seenAt < SILENT_MS,
  }));
}

export function giveSignOfLife(database: Database): void {
  database.transaction(() => {
    database.run("DELETE FROM owners WHERE seen_at < ?", Date.now() - SILENT_MS);
    database.run("INSERT OR REPLACE INTO owners VALUES (?, ?)", process.pid, Date.now());
  });
}

/** Whether a process stands by to finish this server's runs. */
export function hasCollector(database: Database, server: string): boolean {
  const sql = "SELECT pid FROM collectors JOIN owners USING (pid) WHERE server = ? AND seen_at > ?";
  const collector = database.get<{ pid: number }>(sql, server, Date.now() - SILENT_MS);
  return collector !== undefined && isAlive(collector.pid);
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
