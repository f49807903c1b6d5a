// Reading a call's rows into a list in the database, each with its name and with whether it is done already.

import { createHash } from "node:crypto";
import { holdsCredential } from "../../base/credentials.ts";
import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { collectingEvery } from "../../base/runtime/memory.ts";
import { redact } from "../../base/secrets.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type Row, type RowList, RowRuns } from "../../services/store/batches.ts";
import { isClaimedBy } from "../../services/store/claims.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { fieldOf, fieldsInName, inputNameIn, nameFrom } from "../runs/names.ts";
import { stateAfter } from "./earlier.ts";
import { refuseLast } from "./last.ts";
import { overridesFor, stampsOf } from "./row.ts";
import type { Item, PassedOver } from "./sources/item.ts";
import { readSource } from "./sources/source.ts";
import type { Subject } from "./subject.ts";
import { doneBy } from "./tally.ts";

const ROWS_A_TRANSACTION = 200;
const TRANSACTIONS_A_COLLECTION = 4;

export interface Listed {
  digest: string;
  passedOver: PassedOver;
}

function refuseMisfits({ columns, request }: Subject): void {
  const present = Object.keys(columns.keys);
  const swept = Object.keys(request.sweep ?? {}).map(fieldOf);
  const both = swept.find((field) => columns.keys[field]);
  if (both) throw new Refusal("invalid_argument", `${quote(both)} is both swept and given by the rows. Keep one.`);
  const forNames = ["seed", ...swept, ...Object.keys(request.overrides).map(fieldOf)];
  const isForName = (field: string): boolean => forNames.includes(field) && !columns.usedInValues.has(field);
  const absent = [...columns.used].find((field) => ![...present, "name", "row"].includes(field) && !isForName(field));
  if (absent) throw new Refusal("invalid_argument", `There is no column for {{${absent}}}; only ${listSome(present)}.`);
}

/** Rows are stored as they are, since a worker must send them as they are. */
function refuseSecrets(values: Record<string, unknown>, { settings }: Context): void {
  const isSecret = ([key, value]: [string, unknown]): boolean =>
    typeof value === "string" && (holdsCredential(key) || redact(value, settings) !== value);
  const [key] = Object.entries(values).find(isSecret) ?? [];
  if (key)
    throw new Refusal(
      "not_allowed",
      `${quote(key)} seems to hold a secret, and rows are stored. Give it in overrides.`,
    );
}

export async function listRows(subject: Subject, list: RowList, context: Context): Promise<Listed> {
  const { id, request, columns, sweep, workflowHash } = subject;
  const { output_name: pattern } = request;
  for (const swept of sweep) refuseSecrets(swept, context);
  const ledger = new Ledger(context);
  const runs = new RowRuns(ledger.database, id);
  const recipe = { keys: columns.keys, overrides: request.overrides };
  const blanks = Object.fromEntries(fieldsInName(pattern).map((field) => [field, ""]));
  const digest = createHash("sha256");
  const waiting: Item[] = [];
  let [row, position] = [0, 0];

  function add(item: Item): void {
    row++;
    refuseSecrets(item.fields, context);
    refuseLast(item.fields, item.where);
    const own = item.fields.name === undefined ? undefined : String(item.fields.name).replace(/[\\/]/g, "_");
    const given = own ?? item.name ?? inputNameIn(item.fields);
    const builtIn = Object.entries({ name: given ?? row, row }).filter(([field]) => columns.usedInValues.has(field));
    const fields = { ...Object.fromEntries(builtIn), ...item.fields };
    for (const swept of sweep) {
      const overrides = overridesFor({ fields, swept }, recipe);
      const nameAt = (number: number): string =>
        nameFrom(pattern, given ?? String(number), { ...blanks, row: number, ...overrides, ...fields }, swept);
      const cells = { where: item.where, fields, swept };
      // A row that has only moved is the same row, and so is one whose columns have.
      const values = Object.entries(overrides).map(([key, value]) => stringifyJson([key, value]));
      const hash = sha256(stringifyJson([workflowHash, values.sort(), stampsOf(overrides, context), nameAt(0)])).slice(
        0,
        20,
      );
      const [name, twin] = [nameAt(row), list.nextOf("twin", hash)];
      const runId = runs.of({ hash, twin });
      const run = runId === undefined ? undefined : ledger.get(runId);
      const state = stateAfter(run);
      const namesake = list.nextOf("namesake", name);
      const made: Row = { position: ++position, row, hash, twin, name, namesake, cells, state };
      list.add(run && state === "done" ? { ...made, ...doneBy(run) } : made);
      digest.update(hash);
    }
  }

  const tidy = collectingEvery(TRANSACTIONS_A_COLLECTION);
  const flush = (): void => ledger.database.transaction(() => waiting.splice(0).forEach(add));
  function take(item: Item): void {
    context.signal.throwIfAborted();
    if ((row + waiting.push(item)) * sweep.length > LIMITS.batchRuns)
      throw new Refusal("limit_exceeded", `The batch has more than ${LIMITS.batchRuns} runs. Split it.`);
    if (waiting.length * sweep.length < ROWS_A_TRANSACTION) return;
    flush();
    tidy();
  }
  const isResult = (path: string): boolean => isClaimedBy(ledger.database, id, path);
  const passedOver = await readSource(request, { columns, take, isResult }, context);
  flush();
  if (row === 0) {
    const hint = passedOver.folder ? ' For the files of its folders, end it with "/**".' : "";
    throw new Refusal("invalid_argument", `${request.each ?? "rows"} has nothing that this workflow can run.${hint}`);
  }
  refuseMisfits(subject);
  return { digest: digest.digest("hex"), passedOver };
}
