// What the ledger holds about a batch. Its rows are in the database, so that memory does not grow with their number.
import { parseJson, stringifyJson } from "../../base/json.ts";
import type { Database } from "./database.ts";

type Values = Record<string, unknown>;

/** `again` failed in an earlier call, and waits until the rows that were never tried have had their turn. */
export type RowState = "due" | "again" | "sent" | "done" | "failed";

export interface Cells {
  /** How the user finds it: a line of the table, or a file's name. */
  where: string;
  /** By column. */
  fields: Values;
  swept: Values;
  /** For a row that may cost money: the hashes of the files that it was agreed to upload. */
  uploads?: string[];
}

/** One run of a batch: a row of its source, with one cell of the sweep. */
export interface Row {
  position: number;
  /** The source's row, from 1. */
  row: number;
  /** Of all that decides the result. With `twin`, which counts identical rows, it is the row's identity. */
  hash: string;
  twin: number;
  name: string;
  /** Counts the rows of this name, from 1. */
  namesake: number;
  cells: Cells;
  state: RowState;
  run?: string;
  /** The same for failures of one kind. */
  cause?: string;
  error?: string;
}

export interface Failure {
  count: number;
  /** The first row that failed so. */
  where: string;
  error: string;
}

const PAGE = 200;
/** A list that no batch has taken by then is a killed call's. */
const ORPHAN_AFTER_MS = 86_400_000;

export const isBatchId = (id: string): boolean => /^batch-[0-9a-f]+$/.test(id);

/** The rows that one call asked for. */
export class RowList {
  constructor(
    private readonly database: Database,
    readonly id: number,
  ) {}

  static create(database: Database): RowList {
    const sql = "SELECT id FROM batch_lists WHERE batch IS NULL AND created_at < ?";
    for (const { id } of database.all<{ id: number }>(sql, Date.now() - ORPHAN_AFTER_MS))
      new RowList(database, id).discard();
    return new RowList(database, database.run("INSERT INTO batch_lists (created_at) VALUES (?)", Date.now()).rowId);
  }

  /** Makes it the batch's list, in place of any earlier one. */
  giveTo(batch: string): void {
    const { database } = this;
    database.transaction(() => {
      const earlier = database.all<{ id: number }>("SELECT id FROM batch_lists WHERE batch = ?", batch);
      for (const { id } of earlier) if (id !== this.id) new RowList(database, id).delete();
      database.run("UPDATE batch_lists SET batch = ? WHERE id = ?", batch, this.id);
    });
  }

  /** Deletes it, unless a batch has taken it. */
  discard(): void {
    if (this.database.get("SELECT 1 FROM batch_lists WHERE id = ? AND batch IS NULL", this.id)) this.delete();
  }

  /** The number for one more row with this hash, or with this name. */
  nextOf(counter: "twin" | "namesake", value: string): number {
    const sql = `SELECT max(${counter}) last FROM batch_rows WHERE list = ? AND ${counter === "twin" ? "hash" : "name"} = ?`;
    return (this.database.get<{ last: number | null }>(sql, this.id, value)?.last ?? 0) + 1;
  }

  add({ position, row, hash, twin, name, namesake, cells, state, run, cause, error }: Row): void {
    this.database.run(
      `INSERT INTO batch_rows (list, position, row, hash, twin, name, namesake, cells, state, run, cause, error)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[this.id, position, row, hash, twin, name, namesake, stringifyJson(cells), state],
      ...[run ?? null, cause ?? null, error ?? null],
    );
  }

  update({ position }: Row, { state, run, cause, error }: Pick<Row, "state" | "run" | "cause" | "error">): void {
    this.database.run(
      "UPDATE batch_rows SET state = ?, run = ?, cause = ?, error = ? WHERE list = ? AND position = ?",
      ...[state, run ?? null, cause ?? null, error ?? null, this.id, position],
    );
  }

  /** What its check has found. Rows run in the order of `models`. */
  setChecked({ position, cells }: Row, models: string, uploads?: string[]): void {
    const sql = "UPDATE batch_rows SET models = ?, cells = ? WHERE list = ? AND position = ?";
    this.database.run(sql, models, stringifyJson({ ...cells, uploads }), this.id, position);
  }

  has(hash: string, twin: number): boolean {
    const sql = "SELECT 1 FROM batch_rows WHERE list = ? AND hash = ? AND twin = ?";
    return this.database.get(sql, this.id, hash, twin) !== undefined;
  }

  /** In the order that they run. */
  first(state: RowState, count: number): Row[] {
    return this.rows("state = ? ORDER BY models, position LIMIT ?", state, count);
  }

  /** In the source's order. */
  *pages(after = 0): Generator<Row[]> {
    const pageAfter = (position: number): Row[] => this.rows("position > ? ORDER BY position LIMIT ?", position, PAGE);
    for (let page = pageAfter(after); page.length > 0; page = pageAfter((page.at(-1) as Row).position)) yield page;
  }

  counts(): { total: number; done: number; failed: number; left: number } {
    const sql = "SELECT state, count(*) count FROM batch_rows WHERE list = ? GROUP BY state";
    const counted = this.database.all<{ state: RowState; count: number }>(sql, this.id);
    const total = counted.reduce((sum, { count }) => sum + count, 0);
    const [done = 0, failed = 0] = ["done", "failed"].map((kind) => counted.find(({ state }) => state === kind)?.count);
    return { total, done, failed, left: total - done - failed };
  }

  /** By cause, the most common first. A row that is `done` has one if a part of it was skipped. */
  failures(state: "failed" | "done", count: number): Failure[] {
    const sql = `SELECT count(*) count, min(position), cells ->> 'where' "where", error FROM batch_rows
      WHERE list = ? AND state = ? AND cause IS NOT NULL GROUP BY cause ORDER BY 1 DESC, 2 LIMIT ?`;
    return this.database
      .all<Failure>(sql, this.id, state, count)
      .map(({ count, where, error }) => ({ count, where, error }));
  }

  private rows(condition: string, ...values: (string | number)[]): Row[] {
    const sql = `SELECT position, row, hash, twin, name, namesake, cells, state, run, error FROM batch_rows
      WHERE list = ? AND ${condition}`;
    return this.database
      .all<Omit<Row, "cells"> & { cells: string }>(sql, this.id, ...values)
      .map((row) => ({ ...row, cells: parseJson(row.cells) as Cells, run: row.run ?? undefined }));
  }

  private delete(): void {
    this.database.transaction(() => {
      this.database.run("DELETE FROM batch_rows WHERE list = ?", this.id);
      this.database.run("DELETE FROM batch_lists WHERE id = ?", this.id);
    });
  }
}

type Identity = Pick<Row, "hash" | "twin">;

/** The latest run of each row that a batch has ever had. */
export class RowRuns {
  constructor(
    private readonly database: Database,
    private readonly batch: string,
  ) {}

  of({ hash, twin }: Identity): string | undefined {
    const sql = "SELECT run FROM batch_runs WHERE batch = ? AND hash = ? AND twin = ?";
    return this.database.get<{ run: string }>(sql, this.batch, hash, twin)?.run;
  }

  named(name: string): (Identity & { run: string })[] {
    // Left to itself, SQLite reads all of the batch's rows through the primary key.
    const sql = "SELECT hash, twin, run FROM batch_runs INDEXED BY batch_runs_by_name WHERE batch = ? AND name = ?";
    return this.database.all(sql, this.batch, name);
  }

  set({ hash, twin }: Identity, name: string, run: string): void {
    this.database.run("INSERT OR REPLACE INTO batch_runs VALUES (?, ?, ?, ?, ?)", this.batch, hash, twin, name, run);
  }

  forget({ hash, twin }: Identity): void {
    this.database.run("DELETE FROM batch_runs WHERE batch = ? AND hash = ? AND twin = ?", this.batch, hash, twin);
  }
}
