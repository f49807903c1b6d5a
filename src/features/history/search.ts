// Searching past work: our runs, and what else is in ComfyUI's output folder.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Context, Services } from "../../services/context.ts";
import type { Database } from "../../services/store/database.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { OutsideFiles } from "../../services/store/outside.ts";
import type { Output, RunState } from "../../services/store/run.ts";
import { deadlineIn } from "../runs/follow.ts";
import { outputOf } from "../runs/outside.ts";
import { KEYS_PER_MS, statusOf } from "./entries.ts";
import { indexFiles } from "./index-files.ts";
import { indexRuns } from "./index-runs.ts";
import { findOutputFolder } from "./output-folder.ts";
import { type Filter, STATUSES, type Status, type Term } from "./query.ts";
import type { Summary } from "./summary.ts";
import { expressionOf } from "./words.ts";

const INDEXING_SECONDS = 15;
const PAGE = { usual: 12, largest: 500 };
/** Counting every match of a common word would take longer than the search. */
export const MOST_COUNTED = 1000;

export interface Hit extends Summary {
  /** Works as a `prompt_id`, and after `run:`. */
  id: string;
  /** `folder`: a file that was made without us. */
  source: "run" | "folder";
  status: Status;
  createdAt: number;
  isStarred: boolean;
  files: Output[];
  ref?: string;
  /** Its sweep or batch. */
  groupId?: string;
  seconds?: number;
  error?: string;
}

export interface Page {
  /** Newest first. */
  hits: Hit[];
  /** On this page and those after it, up to `MOST_COUNTED`. */
  total: number;
  /** The cursor of the next page. New results do not shift the pages after the first. */
  next?: string;
}

export interface Paging {
  limit?: number;
  cursor?: string;
}

export interface Coverage {
  /** False if time ran out. The next refresh goes on from there. */
  isComplete: boolean;
  /** Unset if ComfyUI's output folder is not known to be on this machine. */
  outputFolder?: string;
}

/** Call this before the first page of a search. */
export async function refreshIndex(context: Context, seconds = INDEXING_SECONDS): Promise<Coverage> {
  const deadline = deadlineIn(seconds);
  const outputFolder = await findOutputFolder(context);
  const hasRuns = await indexRuns(deadline, context);
  const hasFiles = !outputFolder || (await indexFiles(outputFolder, deadline, context));
  return { isComplete: hasRuns && hasFiles, outputFolder };
}

const anyOf = (terms: Term[]): string => `(${terms.map(expressionOf).join(" OR ")})`;

/** The keys that fit and are below `cursor`, newest first, as many as are counted. */
function keysOf(filter: Filter, cursor: string | undefined, database: Database): number[] {
  const { terms = [], without = [], statuses, isStarred, from, to } = filter;
  // The word index can only take words away from others, and every entry has a status.
  const states = statuses ?? (terms.length === 0 && without.length > 0 ? STATUSES : undefined);
  if (states?.length === 0) return [];
  const wanted = [...terms.map(anyOf), ...(states ? [`status: (${states.join(" OR ")})`] : [])];
  const match = wanted.length > 0 && `(${wanted.join(" AND ")})${without.length > 0 ? ` NOT ${anyOf(without)}` : ""}`;
  // It narrows by a range of keys only if they are given as integers.
  const keyAt = (time: number): bigint => BigInt(Math.floor(time)) * BigInt(KEYS_PER_MS);
  const conditions: [sql: string, ...values: (string | bigint)[]][] = [["1"]];
  if (match) conditions.push(["result_words MATCH ?", match]);
  if (from !== undefined) conditions.push(["rowid >= ?", keyAt(from)]);
  if (to !== undefined) conditions.push(["rowid < ?", keyAt(to)]);
  if (cursor) conditions.push(["rowid < ?", BigInt(cursor)]);
  // The plus keeps SQLite from running the match anew for each star.
  const starred = `${match ? "+" : ""}rowid IN (SELECT key FROM stars CROSS JOIN results USING (id))`;
  if (isStarred !== undefined) conditions.push([isStarred ? starred : `NOT ${starred}`]);
  const sql = `SELECT rowid key FROM ${match ? "result_words" : "results"}
    WHERE ${conditions.map(([condition]) => condition).join(" AND ")} ORDER BY rowid DESC LIMIT ${MOST_COUNTED}`;
  return database.all<{ key: number }>(sql, ...conditions.flatMap(([, ...values]) => values)).map(({ key }) => key);
}

function hitAt(key: number, services: Services): Hit | undefined {
  const ledger = new Ledger(services);
  const row = ledger.database.get<{ id: string; state: RunState; summary: string; isStarred: number }>(
    "SELECT id, state, summary, id IN stars isStarred FROM results WHERE key = ?",
    key,
  );
  if (!row) return undefined;
  const { id } = row;
  const shared = { id, ...(JSON.parse(row.summary) as Summary), isStarred: row.isStarred === 1 };
  const run = ledger.get(id);
  if (run) {
    const { createdAt, files, ref, groupId, outcome } = run;
    const error = (outcome.error ?? outcome.refusal)?.message;
    return {
      ...shared,
      source: "run",
      status: statusOf(run),
      createdAt,
      files,
      ref,
      groupId,
      seconds: outcome.seconds,
      error,
    };
  }
  const file = new OutsideFiles(ledger.database).get(id);
  return (
    file && { ...shared, source: "folder", status: "succeeded", createdAt: file.modifiedAt, files: [outputOf(file)] }
  );
}

/** Reads the index as it is. `parseQuery` makes a filter from typed words. */
export function searchHistory(filter: Filter, { limit = PAGE.usual, cursor }: Paging, services: Services): Page {
  if (cursor !== undefined && !/^-?\d{1,18}$/.test(cursor)) {
    throw new Refusal("invalid_argument", `${quote(cursor)} is not a cursor that a search gave.`);
  }
  const size = Math.min(Math.max(1, Math.floor(limit) || 1), PAGE.largest);
  const keys = keysOf(filter, cursor, services.state.database);
  return {
    hits: keys.slice(0, size).flatMap((key) => hitAt(key, services) ?? []),
    total: keys.length,
    next: keys.length > size ? String(keys[size - 1]) : undefined,
  };
}
