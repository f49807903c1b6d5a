// What the editor has said, kept for this process and the next. All of it can be asked again, so losing it is harmless.
import { isDeepStrictEqual } from "node:util";
import { remove } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { redactValue } from "../../base/secrets.ts";
import type { Services } from "../context.ts";
import type { State } from "../store/state.ts";

const KIND = "editor-verdicts";
/** Past this many, all are forgotten. */
const MAX_RECORDS = 5000;

const held = new WeakMap<State, Map<string, unknown>>();

export const keyFrom = (...parts: unknown[]): string => sha256(stringifyJson(parts));

export class Memory {
  private readonly records: Map<string, unknown>;

  constructor(private readonly services: Services) {
    this.records = held.get(services.state) ?? new Map();
    held.set(services.state, this.records);
  }

  async get<T>(key: string): Promise<T | undefined> {
    const record = this.records.get(key) ?? (await this.services.state.read(KIND, key).catch(() => undefined));
    if (record !== undefined) this.records.set(key, record);
    return record as T | undefined;
  }

  /** A record that holds a secret is kept for this process only. */
  async set(key: string, record: unknown): Promise<void> {
    const { state, settings } = this.services;
    if (this.records.size >= MAX_RECORDS) this.records.clear();
    const isTimeToCount = this.records.size % 100 === 0;
    this.records.set(key, record);
    if (!isDeepStrictEqual(redactValue(record, settings), record)) return;
    if (isTimeToCount && (await state.ids(KIND)).length > MAX_RECORDS) await remove(state.path(KIND));
    await state.write(KIND, key, record);
  }
}
