// From `each` or `rows` to one item after another.
import { statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { kindOfName } from "../../../media/kind.ts";
import type { Context } from "../../../services/context.ts";
import type { Columns } from "../columns.ts";
import { readFolder } from "./folder.ts";
import { type Item, itemOf, type PassedOver, type Reading } from "./item.ts";
import { readJsonLines, readPrompts } from "./lines.ts";
import { readDelimited } from "./table.ts";

const readWorkbook = async (path: string, reading: Reading): Promise<void> =>
  (await import("./workbook.ts")).readWorkbook(path, reading);

const READERS: Record<string, (path: string, reading: Reading) => Promise<void>> = {
  ".csv": readDelimited,
  ".tsv": readDelimited,
  ".tab": readDelimited,
  ".xlsx": readWorkbook,
  ".xlsm": readWorkbook,
  ".jsonl": readJsonLines,
  ".ndjson": readJsonLines,
  ".txt": readPrompts,
};

export interface Source {
  each?: string;
  rows?: Record<string, unknown>[];
}

/** A table's own folder is where people keep the pictures that it names. */
function withFilesBeside(table: string, item: Item): Item {
  for (const [field, value] of Object.entries(item.fields)) {
    if (field === "name" || typeof value !== "string" || kindOfName(value) === "other") continue;
    const path = resolve(dirname(table), value.replaceAll("\\", "/"));
    if (stampOf(path)) item.fields[field] = path;
  }
  return item;
}

/** Changes when the file does. Undefined if there is no such file, or the text could not be a path. */
export function stampOf(path: string): string | undefined {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    return found?.isFile() ? `${found.size} ${found.mtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/** Calls `take` for each item, in order. `isResult` tells the files that this batch made itself. */
export async function readSource(
  { each, rows = [] }: Source,
  how: { columns: Columns; take(item: Item): void; isResult(path: string): boolean },
  context: Context,
): Promise<PassedOver> {
  const passedOver: PassedOver = {};
  const reading: Reading = {
    ...how,
    passOver(why, name) {
      passedOver[why] = { first: passedOver[why]?.first ?? name, count: (passedOver[why]?.count ?? 0) + 1 };
    },
  };
  if (!each) {
    for (const [index, row] of rows.entries()) how.take(itemOf(`row ${index + 1}`, Object.entries(row), how.columns));
    return passedOver;
  }
  const given = context.workspace.resolve(each);
  if (!stampOf(given) || kindOfName(given) !== "other") {
    await readFolder(given, reading, context);
    return passedOver;
  }
  const read = READERS[extname(given).toLowerCase()];
  if (!read) {
    const fix = "Save it as CSV, TSV, XLSX, JSON Lines (.jsonl), or .txt with one prompt a line";
    throw new Refusal("unsupported", `${given} is not a kind of table that can be read. ${fix}.`);
  }
  const path = await context.workspace.forUpload(given);
  await read(path, { ...reading, take: (item) => how.take(withFilesBeside(given, item)) });
  return passedOver;
}
