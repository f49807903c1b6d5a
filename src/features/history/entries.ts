// Writing to the search index. A run and a file that was made without us are both one entry.
import type { Database } from "../../services/store/database.ts";
import type { Run, RunState } from "../../services/store/run.ts";
import { runStatusOf } from "../runs/status.ts";
import type { Status } from "./query.ts";
import type { Summary } from "./summary.ts";
import { wordsOfNames, wordsOfText } from "./words.ts";

/** A key is a time in milliseconds, times this, plus a count among the entries of that millisecond. */
export const KEYS_PER_MS = 1000;

const STATUS_OF: Record<RunState, Status> = {
  preparing: "unfinished",
  sending: "unfinished",
  queued: "unfinished",
  succeeded: "succeeded",
  failed: "failed",
  refused: "failed",
  cancelled: "cancelled",
  lost: "lost",
};

export function statusOf(run: Run): Status {
  return run.state === "succeeded" && runStatusOf(run) !== "succeeded" ? "incomplete" : STATUS_OF[run.state];
}

export interface Entry {
  id: string;
  /** Its number in the ledger, for a run. */
  run?: number;
  createdAt: number;
  state: RunState;
  status: Status;
  summary: Summary;
  workflow?: string;
  files: string[];
  error?: string;
}

function freeKey(database: Database, createdAt: number): number {
  const first = Math.floor(createdAt) * KEYS_PER_MS;
  const sql = "SELECT max(key) last FROM results WHERE key >= ? AND key < ?";
  const last = database.get<{ last: number | null }>(sql, first, first + KEYS_PER_MS)?.last ?? first - 1;
  return last + 1 < first + KEYS_PER_MS ? last + 1 : freeKey(database, createdAt + 1);
}

/** Gives the key that it had. */
export function removeEntry(database: Database, id: string): number | undefined {
  const key = database.get<{ key: number }>("SELECT key FROM results WHERE id = ?", id)?.key;
  if (key === undefined) return undefined;
  database.run("DELETE FROM results WHERE key = ?", key);
  database.run("DELETE FROM result_words WHERE rowid = ?", key);
  return key;
}

/** An entry that is there already keeps its key, and so its place among the pages. */
export function putEntries(database: Database, entries: Entry[]): void {
  database.transaction(() => {
    // The word index writes to disk whenever a key is lower than the one before.
    for (const entry of entries.toSorted((a, b) => a.createdAt - b.createdAt || (a.run ?? 0) - (b.run ?? 0))) {
      const { id, run = null, state, summary } = entry;
      const key = removeEntry(database, id) ?? freeKey(database, entry.createdAt);
      database.run("INSERT INTO results VALUES (?, ?, ?, ?, ?)", key, id, run, state, JSON.stringify(summary));
      database.run(
        "INSERT INTO result_words (rowid, prompt, model, lora, workflow, file, error, status) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        key,
        wordsOfText(summary.prompt),
        ...[summary.models, summary.loras, [entry.workflow ?? ""], entry.files].map(wordsOfNames),
        wordsOfText(entry.error ?? ""),
        entry.status,
      );
    }
  });
}
