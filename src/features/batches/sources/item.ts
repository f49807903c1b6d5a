// What each kind of source gives: a row's cells by field, cleaned of how a person happened to write them.
import { Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import type { Columns } from "../columns.ts";

export interface Item {
  where: string;
  fields: Record<string, unknown>;
  /** For a file of a folder: its name below that folder, without the extension. */
  name?: string;
}

export type WhyPassedOver = "hidden" | "not_media" | "folder" | "result" | "title" | "sheet";
export type PassedOver = Partial<Record<WhyPassedOver, { count: number; first: string }>>;

export interface Reading {
  columns: Columns;
  take(item: Item): void;
  passOver(why: WhyPassedOver, name: string): void;
  isResult(path: string): boolean;
}

/** A line that was copied along with a table from a chat. */
export const isFence = (line: string): boolean => /^\s*```\w*\s*$/.test(line);

const LOST_DIGITS = "has lost digits in a spreadsheet. Format the column as text, and enter the number again";
const TWO_READINGS = "could be thousands or a decimal. Write it without a separator, or with other than three decimals";

/** For each type of input, the first row that fits gives the plain number, or says why there is none. */
const NUMBERS: { types: string[]; like: RegExp; read: ((text: string) => string) | string }[] = [
  { types: ["INT"], like: /^\d[.,]\d+e\+?\d+$/i, read: LOST_DIGITS },
  { types: ["INT"], like: /^[-+]?[1-9]\d{0,2}[.,]000$/, read: TWO_READINGS },
  { types: ["FLOAT"], like: /^[-+]?[1-9]\d{0,2},\d{3}$/, read: TWO_READINGS },
  { types: ["FLOAT"], like: /^[-+]?\d*\.\d+$/, read: (text) => text },
  {
    types: ["INT", "FLOAT"],
    like: /^[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*$/,
    read: (text) => text.replace(/[^-\d]/g, ""),
  },
  {
    types: ["INT", "FLOAT"],
    like: /^[-+]?(\d*|[1-9]\d{0,2}([.,'’\s]\d{3})+)[.,]\d+$/,
    read: (text) => text.replace(/[^-\d](?=.*[.,])/g, "").replace(",", "."),
  },
];

function plainNumber(cell: string, type: string, where: string, heading: string): string {
  // A spreadsheet's mark for "this is text", and a typographer's minus.
  const text = cell.normalize("NFKC").replace(/^'/, "").replace("−", "-");
  const { read } = NUMBERS.find(({ types, like }) => types.includes(type) && like.test(text)) ?? {};
  if (typeof read !== "string") return read?.(text) ?? text;
  throw new Refusal("ambiguous", `Nothing was queued. ${where}: ${quote(cell)} under ${quote(heading)} ${read}.`);
}

/** An empty cell is left out, and so leaves its input as it is. */
export function itemOf(where: string, cells: [heading: string, value: unknown][], columns: Columns): Item {
  const fields = new Map<string, unknown>();
  for (const [heading, cell] of cells) {
    const value = typeof cell === "string" ? cell.trim() : cell;
    const field = columns.add(heading);
    if (value === "" || value === null || value === undefined) continue;
    if (fields.has(field))
      throw new Refusal("ambiguous", `Nothing was queued. ${where}: two columns give ${quote(field)}. Keep one.`);
    const type = columns.typeOf(field) ?? "";
    const isNumber = typeof value === "string" && ["INT", "FLOAT"].includes(type);
    fields.set(field, isNumber ? plainNumber(value, type, where, heading) : value);
  }
  return { where, fields: Object.fromEntries(fields) };
}
