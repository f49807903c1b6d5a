// An XLSX workbook as a table.
import { readFile } from "node:fs/promises";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import readSheets, { type Sheet } from "read-excel-file/universal";
import { messageOf, Refusal } from "../../../base/errors.ts";
import type { Reading } from "./item.ts";
import { HEADER_WITHIN_ROWS, headerOf, rowTaker } from "./table.ts";

/** A workbook stores 0.3 as 0.29999999999999999. Whole numbers keep every digit. */
const shortNumber = (text: string): string => (/^-?\d+$|e\+/i.test(text) ? text : String(Number(text)));

const textOfCell = (cell: unknown): string =>
  cell instanceof Date ? cell.toISOString().replace("T00:00:00.000Z", "") : String(cell ?? "").replace(/\r+\n?/g, "\n");

const ERROR_CELL = /(<(?:\w+:)?c\s[^>]*\bt=)"e"/g;
/** A script writes formulas without their results. */
const UNCALCULATED_CELL = /<c (r="\w+")(?: s="\d+"| t="n")*><f[^<]*(?:<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/g;

/** The library reads a formula with no result as an empty cell, and its row would run with the workflow's own value. */
async function withFailuresAsText(path: string): Promise<Blob> {
  const files = unzipSync(await readFile(path), { filter: ({ name }) => /\.(xml|rels)$/i.test(name) });
  for (const [name, bytes] of Object.entries(files).filter(([name]) => name.includes("worksheets/"))) {
    const xml = strFromU8(bytes)
      .replace(ERROR_CELL, '$1"str"')
      .replace(UNCALCULATED_CELL, '<c $1 t="str"><v>#N/A</v></c>');
    files[name] = strToU8(xml);
  }
  return new Blob([zipSync(files, { level: 0 }) as Uint8Array<ArrayBuffer>]);
}

/** Reads the first sheet that has a known column. */
export async function readWorkbook(path: string, reading: Reading): Promise<void> {
  const read = async (): Promise<Sheet<string>[]> =>
    readSheets(await withFailuresAsText(path), { parseNumber: shortNumber });
  const sheets = await read().catch((error: unknown) => {
    throw new Refusal(
      "invalid_file",
      `${path} cannot be read as XLSX (${messageOf(error)}). Save it again, or as CSV.`,
    );
  });
  // A sheet that is a chart has no data.
  const tables = sheets
    .filter(({ data }) => data?.length)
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
