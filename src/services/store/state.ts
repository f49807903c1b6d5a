// What must outlive a process, and be seen by others: one JSON file for each record, in a versioned folder.

import { readFileSync, statSync } from "node:fs";
import { readdir, unlink } from "node:fs/promises";
import { join } from "node:path";
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { ifPresent, writeAtomic } from "../../base/files.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { type LockOptions, withLock } from "../../base/lock.ts";
import { type Settings, userFolders } from "../../base/settings.ts";
import { quote } from "../../base/text.ts";
import { whenFree } from "../../base/windows-files.ts";
import { Database } from "./database.ts";

/** Raise this with any change that an older record does not fit, and migrate the folder before. */
const FORMAT = "v1";

export class State {
  private opened?: Database;

  constructor(private readonly settings: Settings) {}

  /** The folder that belongs to this program, whatever the format version. */
  get home(): string {
    return this.settings.COMFYUI_STATE_DIR ?? userFolders().data;
  }

  path(...parts: string[]): string {
    // What the mock spends, runs and edits must not count as real.
    return join(this.home, unlessRefused(() => this.settings.MOCK) ? "mock" : "", FORMAT, ...parts);
  }

  /** For records that are many, or that are searched. */
  get database(): Database {
    this.opened ??= new Database(this.path("ledger.db"));
    return this.opened;
  }

  close(): void {
    this.opened?.close();
  }

  /** Waking a worker thread would take longer than the reading. */
  async read<T>(kind: string, id: string): Promise<T | undefined> {
    const file = this.file(kind, id);
    // Looking first is quicker than the error, and most looks find nothing.
    const isThere = statSync(file, { throwIfNoEntry: false });
    const text = isThere && (await ifPresent(Promise.try(() => readFileSync(file, "utf8"))));
    return text === undefined ? undefined : (parseJson(text) as T);
  }

  write(kind: string, id: string, record: unknown): Promise<void> {
    return writeAtomic(this.file(kind, id), stringifyJson(record), { mode: 0o600 });
  }

  /** Whether it was there. On Windows, several callers that remove it at once may all be told so. */
  async remove(kind: string, id: string): Promise<boolean> {
    const file = this.file(kind, id);
    return (await ifPresent(whenFree(file, () => unlink(file)).then(() => true))) ?? false;
  }

  async ids(kind: string): Promise<string[]> {
    const names = (await ifPresent(readdir(this.path(kind)))) ?? [];
    return names.filter((name) => name.endsWith(".json")).map((name) => name.slice(0, -".json".length));
  }

  /** Reads, changes and writes a record while no other process can. */
  update<T>(kind: string, id: string, change: (record: T | undefined) => T | Promise<T>): Promise<T> {
    return this.locked(`${kind}-${id}`, async () => {
      const record = await change(await this.read<T>(kind, id));
      await this.write(kind, id, record);
      return record;
    });
  }

  locked<T>(name: string, work: () => Promise<T>, options?: LockOptions): Promise<T> {
    return withLock(this.path("locks", name), work, options);
  }

  private file(kind: string, id: string): string {
    // Ids come back from the model, so they must not be able to name another file.
    if (!/^\w[\w.-]{0,150}$/.test(id)) throw new Refusal("invalid_argument", `${quote(id)} is not an id.`);
    return this.path(kind, `${id}.json`);
  }
}
