// Our own record of every run. ComfyUI's history is short, and gone at a restart.
import { parseJson, stringifyJson } from "../../base/json.ts";
import { redactJson } from "../../base/secrets.ts";
import type { Settings } from "../../base/settings.ts";
import type { SeedCounters } from "../../workflow/parameters/seeds.ts";
import { secretsInPrompt } from "../../workflow/secrets.ts";
import type { Database } from "./database.ts";
import { loadDocument, storeDocument } from "./documents.ts";
import type { Graphs, Group, NewRun, Outcome, Output, Run, RunState } from "./run.ts";
import type { State } from "./state.ts";

const RUN_COLUMNS = `number, id, coalesce(job_id, id) jobId, group_id groupId, server, caller, ref, folder, state, request,
  outcome, is_open isOpen, is_cancelling isCancelling, created_at createdAt, ended_at endedAt`;
const FILE_COLUMNS = "node, filename, subfolder, type, recipe, is_cached isCached, path, bytes, sha256, problem";
/** No end has been seen. A run that was taken for lost can still turn up. */
const UNENDED = "state IN ('preparing', 'sending', 'queued', 'lost')";

type Row = Record<string, unknown>;

const withoutNulls = (row: Row): Row => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
const parsed = <T>(text: unknown): T | undefined => (typeof text === "string" ? (parseJson(text) as T) : undefined);

function fileOf(row: Row): Output {
  return { ...withoutNulls(row), isCached: row.isCached === 1, problem: parsed(row.problem) } as Output;
}

/** Every method is one transaction, and several processes may make the same change: the first counts. */
export class Ledger {
  readonly database: Database;
  private readonly settings: Settings;

  constructor({ state, settings }: { state: State; settings: Settings }) {
    this.database = state.database;
    this.settings = settings;
  }

  /** This process becomes the run's owner. `secrets` are masked, besides the settings' and the prompt's own. */
  add(run: NewRun, { prompt, workflow }: Graphs = {}, secrets: string[] = []): void {
    const { database } = this;
    const hidden = [...secrets, ...secretsInPrompt(prompt)];
    const store = (kind: string, graph: unknown): string | null =>
      graph ? storeDocument(database, `${kind} ${run.ref}`, this.json(graph, hidden)) : null;
    database.transaction(() =>
      database.run(
        `INSERT OR IGNORE INTO runs (id, group_id, server, caller, ref, folder, state, created_at, owner, request, prompt, workflow)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...[run.id, run.groupId, run.server, run.caller, run.ref, run.folder, run.state].map((text) => text ?? null),
        run.createdAt ?? Date.now(),
        process.pid,
        this.json(run.request, hidden),
        store("prompt", prompt),
        store("workflow", workflow),
      ),
    );
  }

  /** For a run whose seeds were drawn as it was sent. */
  correct(id: string, seeds: Run["request"]["seeds"], prompt: Graphs["prompt"], secrets: string[]): void {
    this.database.transaction(() => {
      const run = this.get(id);
      if (!run) return;
      const stored = storeDocument(this.database, `prompt ${run.ref}`, this.json(prompt, secrets));
      const request = this.json({ ...run.request, seeds }, secrets);
      this.database.run("UPDATE runs SET request = ?, prompt = ? WHERE id = ?", request, stored, id);
    });
  }

  putGroup({ id, kind, details }: Group): void {
    this.database.run("INSERT OR REPLACE INTO groups VALUES (?, ?, ?)", id, kind, this.json(details));
  }

  /** For a run that certainly did not reach the server, and whose id nobody has. */
  remove(id: string): void {
    this.database.run("DELETE FROM runs WHERE id = ?", id);
  }

  /** The server has the job, as `jobId`. From now on the run is called `newId`. */
  markQueued(id: string, jobId = id, newId = id): void {
    this.database.run(
      `UPDATE runs SET state = 'queued', is_open = 1, id = ?, job_id = ? WHERE id = ? AND ${UNENDED}`,
      newId,
      jobId === newId ? null : jobId,
      id,
    );
  }

  /** What is known to be left out before the job has run, for whichever process records its end. */
  noteFindings(id: string, findings: Outcome["findings"]): void {
    this.database.run(`UPDATE runs SET outcome = ? WHERE id = ? AND ${UNENDED}`, this.json({ findings }), id);
  }

  /** A job that is dropped from the queue leaves no trace there, so the wish is noted first. */
  markCancelling(id: string): void {
    if (this.database.exists) this.database.run("UPDATE runs SET is_cancelling = 1 WHERE id = ?1 OR job_id = ?1", id);
  }

  /** A run that has files stays open until `close`. Findings that were noted before are kept. */
  end(id: string, state: RunState, outcome: Outcome = {}, files: Output[] = [], secrets: string[] = []): void {
    this.database.transaction(() => {
      const sql = `SELECT number, outcome FROM runs WHERE id = ? AND ${UNENDED}`;
      const run = this.database.get<{ number: number; outcome: string | null }>(sql, id);
      if (!run) return;
      const findings = [...(outcome.findings ?? []), ...(parsed<Outcome>(run.outcome)?.findings ?? [])];
      this.database.run(
        "UPDATE runs SET state = ?, outcome = ?, ended_at = ?, is_open = ? WHERE number = ?",
        state,
        this.json({ ...outcome, findings: findings.length ? findings : undefined }, secrets),
        Date.now(),
        Number(files.length > 0),
        run.number,
      );
      for (const [position, file] of files.entries()) this.putFile(id, position, file);
    });
  }

  putFile(id: string, position: number, file: Output): void {
    this.database.run(
      "INSERT OR REPLACE INTO files SELECT number, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM runs WHERE id = ?",
      position,
      ...[file.node, file.filename, file.subfolder, file.type, file.recipe ?? null, Number(file.isCached ?? false)],
      ...[file.path, file.bytes, file.sha256, file.problem && this.json(file.problem)].map((value) => value ?? null),
      id,
    );
  }

  close(id: string, files: Output[] = []): void {
    this.database.transaction(() => {
      for (const [position, file] of files.entries()) this.putFile(id, position, file);
      this.database.run("UPDATE runs SET is_open = 0, owner = NULL WHERE id = ?", id);
    });
  }

  /** By our id or the server's. */
  get(id: string): Run | undefined {
    return this.runs("id = ?", id)[0] ?? this.runs("job_id = ?", id)[0];
  }

  group<Details>(id: string): Group<Details> | undefined {
    const row = this.database.get<Row>("SELECT * FROM groups WHERE id = ?", id);
    return row && ({ ...row, details: parsed(row.details) } as Group<Details>);
  }

  /** In the order that they were recorded. */
  runsOf(groupId: string, limit = -1, offset = 0): Run[] {
    return this.runs("group_id = ? ORDER BY number LIMIT ? OFFSET ?", groupId, limit, offset);
  }

  /** Ids of runs, groups and the files that a search has found. */
  idsStartingWith(prefix: string, limit: number): string[] {
    const matching = (table: string): string => `SELECT id FROM ${table} WHERE id >= ?1 AND id < ?1 || char(127)`;
    const sql = `${matching("runs")} UNION ${matching("groups")} UNION ${matching("outside_files")} LIMIT ?2`;
    return this.database.all<{ id: string }>(sql, prefix, limit).map(({ id }) => id);
  }

  newestOf(caller: string): Run | undefined {
    return this.runs("caller = ? ORDER BY number DESC LIMIT 1", caller)[0];
  }

  recent(server: string, count: number): Run[] {
    return this.runs("+server = ? ORDER BY number DESC LIMIT ?", server, count);
  }

  /** With secrets masked. */
  graphsOf(id: string): Graphs {
    return { prompt: this.promptOf(id), workflow: this.graph(id, "workflow") };
  }

  /** Quicker than `graphsOf`, as the editor workflow is the larger part. */
  promptOf(id: string): Graphs["prompt"] {
    return this.graph(id, "prompt");
  }

  /** What recorded runs wrote under this file's name on a server, newest first. */
  writtenAs(server: string, { filename, subfolder, type }: Output): (Output & { run: number })[] {
    const sql = `SELECT run, ${FILE_COLUMNS} FROM files JOIN runs ON number = run
      WHERE filename = ? AND subfolder = ? AND type = ? AND server = ? AND NOT is_cached ORDER BY run DESC LIMIT 100`;
    return this.database.all<Row>(sql, filename, subfolder, type, server).map(fileOf) as (Output & { run: number })[];
  }

  seedCounters(server: string, ref: string): SeedCounters {
    const sql = "SELECT counters FROM seed_counters WHERE server = ? AND ref = ?";
    return parsed(this.database.get<Row>(sql, server, ref)?.counters) ?? {};
  }

  setSeedCounters(server: string, ref: string, counters: SeedCounters): void {
    this.database.run("INSERT OR REPLACE INTO seed_counters VALUES (?, ?, ?)", server, ref, stringifyJson(counters));
  }

  private graph<T>(id: string, column: keyof Graphs): T | undefined {
    const delta = this.database.get<Row>(`SELECT ${column} FROM runs WHERE id = ?`, id)?.[column];
    return typeof delta === "string" ? parsed<T>(loadDocument(this.database, delta)) : undefined;
  }

  private runs(condition: string, ...values: (string | number)[]): Run[] {
    const filesOf = `SELECT ${FILE_COLUMNS} FROM files WHERE run = ? ORDER BY position`;
    return this.database.all<Row>(`SELECT ${RUN_COLUMNS} FROM runs WHERE ${condition}`, ...values).map(
      (row) =>
        ({
          ...withoutNulls(row),
          isOpen: row.isOpen === 1,
          isCancelling: row.isCancelling === 1,
          request: parsed(row.request),
          outcome: parsed(row.outcome) ?? {},
          files: row.endedAt ? this.database.all<Row>(filesOf, row.number as number).map(fileOf) : [],
        }) as Run,
    );
  }

  private json(value: unknown, secrets: string[] = []): string {
    return redactJson(stringifyJson(value), this.settings, secrets);
  }
}
