// CSV, TSV and XLSX. The header is the row that names the most columns which the workflow knows.
import { openAsBlob } from "node:fs";
import { Readable } from "node:stream";
import { messageOf, Refusal } from "../../../base/errors.ts";
import { listSome, quote } from "../../../base/text.ts";
import type { Columns } from "../columns.ts";
import { isFence, itemOf, type Reading } from "./item.ts";
import { textOf } from "./lines.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** For a table of one column, whose commas a spreadsheet may have left unquoted. No text holds it. */
const NO_DELIMITER = "\u001f";
const HEADER_WITHIN_ROWS = 30;
const TOTAL = /^\s*((grand |sub)?totals?|sum|итого|всего):?\s*$/i;

interface Header {
  index: number;
  cells: string[];
  known: number;
}

const filled = (cells: string[]): string[] => cells.filter((cell) => cell.trim());
const isBetter = (a: Header, b: Header): number => b.known - a.known || filled(b.cells).length - filled(a.cells).length;

function headerOf(rows: string[][], columns: Columns): Header {
  const candidates = rows.slice(0, HEADER_WITHIN_ROWS).map((cells, index) => ({
    index,
    cells,
    known: filled(cells).filter((cell) => columns.isKnown(cell)).length,
  }));
  return candidates.sort(isBetter)[0] ?? { index: 0, cells: [], known: 0 };
}

/** Gives the function that takes each row of the table in turn, from the very first. */
function rowTaker(path: string, header: Header, { columns, take, passOver }: Reading): (cells: string[]) => void {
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

/** A workbook stores 0.3 as 0.29999999999999999. Whole numbers keep every digit. */
const shortNumber = (text: string): string => (/^-?\d+$|e\+/i.test(text) ? text : String(Number(text)));

const textOfCell = (cell: unknown): string =>
  cell instanceof Date ? cell.toISOString().replace("T00:00:00.000Z", "") : String(cell ?? "");

/** Reads the first sheet that has a known column. */
export async function readWorkbook(path: string, reading: Reading): Promise<void> {
  const { default: readSheets } = await import("read-excel-file/universal");
  const sheets = await readSheets(await openAsBlob(path), { parseNumber: shortNumber }).catch((error: unknown) => {
    throw new Refusal(
      "invalid_file",
      `${path} cannot be read as XLSX (${messageOf(error)}). Save it again, or as CSV.`,
    );
  });
  const tables = sheets
    .filter(({ data }) => data.length > 0)
    .map(({ sheet, data }) => {
      const start = data.slice(0, HEADER_WITHIN_ROWS).map((row) => row.map(textOfCell));
      return { sheet, data, header: headerOf(start, reading.columns) };
    });
  const table = tables.find(({ header }) => header.known > 0) ?? tables[0];
  if (!table) return;
  for (const { sheet } of tables) if (sheet !== table.sheet) reading.passOver("sheet", sheet);
  const takeRow = rowTaker(path, table.header, reading);
  for (const row of table.data) takeRow(row.map(textOfCell));
}
