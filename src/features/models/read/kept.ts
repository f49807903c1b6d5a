// What has been learnt of one folder's files, in memory and in the database.
import { unlessRefused } from "../../../base/errors.ts";
import { VERSION } from "../../../base/version.ts";
import type { Database } from "../../../services/store/database.ts";
import type { Reading } from "./reader.ts";

interface Row {
  name: string;
  stamp: string;
  identity: string;
}

/** Each release may know more families, so it reads the files again. */
const WHERE = "server = ? AND folder = ? AND version = ?";

/** It only saves time, so a database that cannot be used is done without. */
export class KeptReadings {
  readonly #readings = new Map<string, Reading | undefined>();
  readonly #key: [server: string, folder: string, version: string];

  constructor(
    private readonly database: Database,
    server: string,
    folder: string,
  ) {
    this.#key = [server, folder, VERSION];
  }

  /** Brings these into memory, for `get`. */
  load(names: string[]): void {
    const absent = names.filter((name) => !this.#readings.has(name));
    if (absent.length === 0) return;
    const sql = `SELECT name, stamp, identity FROM models WHERE ${WHERE} AND name IN (SELECT value FROM json_each(?))`;
    const rows = unlessRefused(() => this.database.all<Row>(sql, ...this.#key, JSON.stringify(absent))) ?? [];
    for (const name of absent) this.#readings.set(name, undefined);
    for (const { name, stamp, identity } of rows) this.#readings.set(name, { stamp, identity: JSON.parse(identity) });
  }

  get(name: string): Reading | undefined {
    return this.#readings.get(name);
  }

  /** `readings` go with `names` by position. */
  save(names: string[], readings: (Reading | undefined)[]): void {
    const changed = names.filter(
      (name, index) => readings[index] !== this.get(name) && this.#readings.set(name, readings[index]),
    );
    if (changed.length === 0) return;
    unlessRefused(() =>
      this.database.transaction(() => {
        for (const name of changed) this.#write(name, this.get(name));
      }),
    );
  }

  #write(name: string, reading?: Reading): void {
    if (!reading) this.database.run(`DELETE FROM models WHERE ${WHERE} AND name = ?`, ...this.#key, name);
    else {
      const sql =
        "INSERT OR REPLACE INTO models (server, folder, version, name, stamp, identity) VALUES (?, ?, ?, ?, ?, ?)";
      this.database.run(sql, ...this.#key, name, reading.stamp, JSON.stringify(reading.identity));
    }
  }
}
