// CSV and TSV, and the rows of any table. The header is the row that names the most columns which the workflow knows.
import { Readable } from "node:stream";
import { Refusal } from "../../../base/errors.ts";
import { listSome, quote } from "../../../base/text.ts";
import type { Columns } from "../columns.ts";
import { isFence, itemOf, type Reading } from "./item.ts";
import { textOf } from "./lines.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** For a table of one column, whose commas a spreadsheet may have left unquoted. No text holds it. */
const NO_DELIMITER = "\u001f";
export const HEADER_WITHIN_ROWS = 30;
const TOTAL = /^\s*((grand |sub)?totals?|sum|итого|всего):?\s*$/i;
/** What a spreadsheet shows in place of a formula's result, in English, Russian and German. */
const FAILED_FORMULA =
  /^#(N\/A|Н\/Д|NV|(NAME|ИМЯ)\?|(REF|VALUE|NUM|NULL|DIV\/0|SPILL|CALC|ERROR|ЗНАЧ|ССЫЛКА|ЧИСЛО|ДЕЛ\/0|WERT|BEZUG|ZAHL)!)$/;

interface Header {
  index: number;
  cells: string[];
  known: number;
}

const filled = (cells: string[]): string[] => cells.filter((cell) => cell.trim());
const isBetter = (a: Header, b: Header): number => b.known - a.known || filled(b.cells).length - filled(a.cells).length;

export function headerOf(rows: string[][], columns: Columns): Header {
  const candidates = rows.slice(0, HEADER_WITHIN_ROWS).map((cells, index) => ({
    index,
    cells,
    known: filled(cells).filter((cell) => columns.isKnown(cell)).length,
  }));
  return candidates.sort(isBetter)[0] ?? { index: 0, cells: [], known: 0 };
}

/** Gives the function that takes each row of the table in turn, from the very first. */
export function rowTaker(
  path: string,
  header: Header,
  { columns, take, passOver }: Reading,
): (cells: string[]) => void {
  if (header.known === 0 && filled(header.cells).length > 0) {
    const found = listSome(filled(header.cells).map((cell) => quote(cell, 30)));
    const keys = listSome(["name", ...columns.parameters.filter(({ primary }) => primary).map(({ key }) => key)], 20);
    throw new Refusal("invalid_file", `${path} has no header that this workflow knows: ${found}. It takes ${keys}.`);
  }
  let index = -1;
  return (cells) => {
    index++;
    const [first] = filled(cells);
    if (first === undefined || index === header.index || isFence(first)) return;
    if (index < header.index) return passOver("title", first);
    const where = `line ${index + 1}`;
    const figures = filled(cells).slice(1);
    if (TOTAL.test(first) && figures.length > 0 && figures.every((cell) => /^[-\d\s.,]+$/.test(cell)))
      throw new Refusal("ambiguous", `${path}, ${where}, seems to be a row of totals. Delete it, or rename it.`);
    const failed = cells.find((cell) => FAILED_FORMULA.test(cell.trim()));
    if (failed) {
      const fix = "Correct it in a spreadsheet, and save the file again";
      throw new Refusal("invalid_file", `${path}, ${where}: a formula has no result (${failed}). ${fix}.`);
    }
    const stray = cells.find((cell, column) => cell.trim() && !header.cells[column]?.trim());
    if (stray) {
      const fix = "Give its column a heading, or put quotes around a text that holds the separator";
      throw new Refusal("invalid_file", `${path}, ${where}: ${quote(stray, 40)} is under no heading. ${fix}.`);
    }
    const named = header.cells.flatMap((name, column): [string, unknown][] =>
      name.trim() ? [[name, cells[column]]] : [],
    );
    take(itemOf(where, named, columns));
  };
}

export async function readDelimited(path: string, reading: Reading): Promise<void> {
  const { default: Papa } = await import("papaparse");
  let start = "";
  for await (start of textOf(path)) break;
  const [best] = DELIMITERS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(start, { delimiter, newline: "\n", preview: HEADER_WITHIN_ROWS });
    return { delimiter, ...headerOf(data, reading.columns) };
  }).sort(isBetter);
  const { delimiter, ...header } = best as Header & { delimiter: string };
  const takeRow = rowTaker(path, header, reading);
  const stream = Readable.from(textOf(path), { highWaterMark: 1 });
  let line = 0;
  await new Promise((complete, error) =>
    Papa.parse<string[]>(stream, {
      delimiter: header.cells.length > 1 ? delimiter : NO_DELIMITER,
      newline: "\n",
      chunk({ data, errors }) {
        for (const [index, cells] of data.entries()) {
          line++;
          if (errors.some(({ row }) => row === index)) {
            const fix = 'Close it, and write a quote inside a quoted text as ""';
            throw new Refusal(
              "invalid_file",
              `${path}, line ${line}: a quote is not closed where it should be. ${fix}.`,
            );
          }
          takeRow(cells);
        }
      },
      complete,
      error,
    }),
  ).finally(() => stream.destroy());
}
