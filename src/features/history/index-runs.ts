// Brings the ledger's runs into the search index. Only a search does this, so that no run waits for it.
import { setImmediate } from "node:timers/promises";
import type { Context } from "../../services/context.ts";
import type { Database } from "../../services/store/database.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { OutsideFiles } from "../../services/store/outside.ts";
import type { Run } from "../../services/store/run.ts";
import { msUntil } from "../runs/follow.ts";
import { pathOnServer } from "../runs/past.ts";
import { type Entry, putEntries, removeEntry, statusOf } from "./entries.ts";
import { summarise } from "./summary.ts";

/** Other processes cannot record a run while a step is written. */
const STEP = 250;

/**
 * The index holds one unbroken range of run numbers, which grows at both ends: to the newest run, then back into the
 * past. Within it only the runs that had not ended can change, or be withdrawn and leave their number to another.
 */
const CHANGED = `SELECT results.id stale, runs.id FROM results LEFT JOIN runs ON number = run
  WHERE results.state IN ('preparing', 'sending', 'queued', 'lost')
    AND (runs.state IS NOT results.state OR runs.id IS NOT results.id)`;
const NEWER = "SELECT id FROM runs WHERE number > (SELECT max(run) FROM results) ORDER BY number";
const OLDER = `SELECT id FROM runs WHERE number < coalesce((SELECT min(run) FROM results WHERE run > 0), 1e18)
  ORDER BY number DESC`;

function due(database: Database): { id: string | null; stale?: string }[] {
  for (const sql of [CHANGED, NEWER, OLDER]) {
    const rows = database.all<{ id: string | null }>(`${sql} LIMIT ${STEP}`);
    if (rows.length > 0) return rows;
  }
  return [];
}

function entryOf(run: Run, ledger: Ledger): Entry {
  const { id, number, createdAt, state, ref, files, outcome } = run;
  const { error, refusal } = outcome;
  return {
    id,
    run: number,
    createdAt,
    state,
    status: statusOf(run),
    summary: summarise(ledger.promptOf(id)),
    // The folders above a workflow's file say nothing about it.
    workflow: ref?.split(/[\\/]/).at(-1),
    files: files.flatMap((file) => [pathOnServer(file), file.path?.split(/[\\/]/).at(-1) ?? ""]),
    error: [error?.nodeType, error?.type, error?.message, refusal?.message].join(" ").trim(),
  };
}

/** False if time ran out first. */
export async function indexRuns(deadline: number, context: Context): Promise<boolean> {
  const ledger = new Ledger(context);
  const { database } = ledger;
  while (due(database).length > 0) {
    database.transaction(() => {
      const rows = due(database);
      for (const { stale, id } of rows) if (stale && stale !== id) removeEntry(database, stale);
      const runs = rows.flatMap(({ id }) => (id && ledger.get(id)) || []);
      // A search may have come across a run's file before the run had ended.
      for (const id of runs.flatMap((run) => new OutsideFiles(database).madeBy(run.number))) removeEntry(database, id);
      putEntries(
        database,
        runs.map((run) => entryOf(run, ledger)),
      );
    });
    if (msUntil(deadline) <= 0) return due(database).length === 0;
    await setImmediate();
    context.signal.throwIfAborted();
  }
  return true;
}
