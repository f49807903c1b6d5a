// The one SQLite database, which all of a user's processes share. It is opened on first use.
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { messageOf, Refusal } from "../../base/errors.ts";
import { MIGRATIONS } from "./migrations.ts";

const BUSY_WAIT_MS = 15_000;
/** SQLite's result codes. */
const [ERROR, BUSY, CORRUPT, CONSTRAINT, NOT_A_DATABASE] = [1, 5, 11, 19, 26];

/** Windows lets nobody move or delete a file that SQLite has open, and each look at a file there opens it once more. */
const CAN_BE_REPLACED = process.platform !== "win32";

const resultCodeOf = (error: unknown): number => ((error as { errcode?: number }).errcode ?? 0) & 0xff;

const inodeOf = (file: string): bigint | undefined => statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;

export class Database {
  private connection?: DatabaseSync;
  /** Tells when another process has put a new file in this one's place. */
  private inode?: bigint;
  private readonly statements = new Map<string, StatementSync>();
  private isInUse = false;

  constructor(readonly file: string) {}

  get exists(): boolean {
    return existsSync(this.file);
  }

  /** Earlier files that were found damaged, oldest first. */
  get damaged(): string[] {
    const folder = dirname(this.file);
    const names = this.exists ? readdirSync(folder).sort() : [];
    return names
      .filter((name) => /^(.+)\.damaged-\d+$/.exec(name)?.[1] === basename(this.file))
      .map((name) => join(folder, name));
  }

  /** Reading makes no database where there is none. */
  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    if (!this.connection && !this.exists) return [];
    return this.use(() => this.prepared(sql).all(...values) as Row[]);
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  run(sql: string, ...values: SQLInputValue[]): { changes: number; rowId: number } {
    const { changes, lastInsertRowid } = this.use(() => this.prepared(sql).run(...values));
    return { changes: Number(changes), rowId: Number(lastInsertRowid) };
  }

  /** All of `work` or none of it. It is run again on a new database if this one turns out to be damaged. */
  transaction<T>(work: () => T): T {
    return this.isInUse ? work() : this.use(() => this.atomically(work));
  }

  close(): void {
    this.statements.clear();
    this.connection?.close();
    this.connection = undefined;
  }

  private use<T>(work: () => T, isRetry = false): T {
    if (this.isInUse) return work();
    this.isInUse = true;
    try {
      if (this.connection && CAN_BE_REPLACED && inodeOf(this.file) !== this.inode) this.close();
      if (!this.connection) this.open();
      return work();
    } catch (error) {
      const code = resultCodeOf(error);
      if (isRetry || ![BUSY, CORRUPT, NOT_A_DATABASE].includes(code)) throw this.explained(error);
      // Two processes that make the database at one moment do not wait for each other.
      if (code !== BUSY) this.setAside();
    } finally {
      this.isInUse = false;
    }
    return this.use(work, true);
  }

  private open(): void {
    mkdirSync(dirname(this.file), { recursive: true });
    // Made here, because SQLite would let other users read it.
    const isNew = !this.exists;
    if (isNew) closeSync(openSync(this.file, "a", 0o600));
    this.inode = inodeOf(this.file);
    this.connection = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(this.file);
    try {
      // With a write-ahead log, a commit survives a kill without waiting for the disk. An empty file has nothing to lose.
      this.connection.exec(
        `PRAGMA busy_timeout = ${BUSY_WAIT_MS}; PRAGMA synchronous = ${isNew ? "OFF" : "NORMAL"};
         PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512`,
      );
      if (this.version < MIGRATIONS.length) this.atomically(() => this.migrate());
    } catch (error) {
      this.close();
      throw error;
    }
  }

  private get version(): number {
    return Number(this.prepared("PRAGMA user_version").all()[0]?.user_version);
  }

  private migrate(): void {
    for (let version = this.version; version < MIGRATIONS.length; version++) {
      this.connection?.exec(`${MIGRATIONS[version]}; PRAGMA user_version = ${version + 1}`);
    }
  }

  private atomically<T>(work: () => T): T {
    this.prepared("BEGIN IMMEDIATE").run();
    try {
      const result = work();
      this.prepared("COMMIT").run();
      return result;
    } catch (error) {
      if (this.connection?.isTransaction) this.connection.exec("ROLLBACK");
      throw error;
    }
  }

  private prepared(sql: string): StatementSync {
    const statement = this.statements.get(sql) ?? (this.connection as DatabaseSync).prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  /** Keeps a damaged file under another name, for `sqlite3 .recover`. Another process may have done so already. */
  private setAside(): void {
    this.close();
    if (inodeOf(this.file) !== this.inode) return;
    const aside = `${this.file}.damaged-${Date.now()}`;
    for (const part of ["-wal", "-shm", ""]) if (inodeOf(this.file + part)) renameSync(this.file + part, aside + part);
  }

  /** A wrong statement is our bug. Anything else from SQLite or the system is the folder's fault. */
  private explained(error: unknown): unknown {
    const code = resultCodeOf(error);
    if (code ? [ERROR, CONSTRAINT].includes(code) : !(error as NodeJS.ErrnoException).syscall) return error;
    const fix = "Make room there, or set COMFYUI_STATE_DIR to a folder that can be written";
    return new Refusal("system", `Runs cannot be recorded in ${this.file} (${messageOf(error)}). ${fix}.`);
  }
}
