// `results.csv`: a line for each row, with its files, seed and error.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { writeAtomic } from "../../base/files.ts";
import { hashIfReadable } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { collectingEvery } from "../../base/runtime/memory.ts";
import { redactValue } from "../../base/secrets.ts";
import type { Services } from "../../services/context.ts";
import type { Row } from "../../services/store/batches.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { numbered } from "../runs/folders.ts";
import { withSeed } from "../runs/names.ts";
import { type Batch, changeBatch, loadBatch, rowsOf } from "./record.ts";
import { nameOf } from "./row.ts";

const PAGES_A_COLLECTION = 4;
const HEADER = ["row", "name", "status", "files", "seed", "error", "text", "values", "prompt_id"];
/** What a spreadsheet would take for a formula. The library's own test misses text of several lines. */
const FORMULA = /^[=+\-@\t\r]/;

function statusOf({ state, error }: Row): string {
  if (state === "done") return error ? "incomplete" : state;
  return state === "failed" ? state : "waiting";
}

function lineOf(row: Row, folder: string, ledger: Ledger): unknown[] {
  const run = row.run ? ledger.get(row.run) : undefined;
  const seeds = run?.request.seeds ?? [];
  const values = Object.entries({ ...row.cells.fields, ...row.cells.swept }).filter(([field]) => field !== "name");
  return [
    row.row,
    run ? withSeed(nameOf(row), { seeds }) : nameOf(row),
    statusOf(row),
    run?.files.flatMap(({ path }) => (path ? relative(folder, path) : [])).join("\n"),
    [...new Set(seeds.map(({ value }) => String(value)))].join(" "),
    row.error,
    run?.outcome.texts?.map(({ text }) => text).join("\n"),
    values.map(([field, value]) => `${field}=${typeof value === "string" ? value : stringifyJson(value)}`).join("; "),
    run?.id,
  ];
}

/** Ours while it is as we wrote it. Any other file of that name is the user's, or another batch's. */
async function pathOf({ table }: Batch, folder: string): Promise<{ path: string; hash?: string }> {
  const hash = table && (await hashIfReadable(table.path));
  if (hash && table.hashes.includes(hash)) return { path: table.path, hash };
  for (let n = 1; ; n++) {
    const path = join(folder, `${numbered("results", n)}.csv`);
    if (!existsSync(path)) return { path };
  }
}

export async function writeResults(id: string, services: Services): Promise<void> {
  const batch = loadBatch(id, services);
  const { folder } = batch;
  if (!folder) return;
  const { default: Papa } = await import("papaparse");
  const { path, hash: before } = await pathOf(batch, folder);
  const ledger = new Ledger(services);
  const hash = createHash("sha256");
  const tidy = collectingEvery(PAGES_A_COLLECTION);
  function encode(lines: unknown[][], start = ""): Uint8Array {
    const masked = redactValue(lines, services.settings) as unknown[][];
    const bytes = Buffer.from(`${start}${Papa.unparse(masked, { escapeFormulae: FORMULA })}\r\n`);
    hash.update(bytes);
    return bytes;
  }
  async function* content(base: string): AsyncIterable<Uint8Array> {
    // Without the mark, Excel reads the file in the system's code page.
    yield encode([HEADER], "\uFEFF");
    for (const page of rowsOf(batch, services).pages()) {
      yield encode(page.map((row) => lineOf(row, base, ledger)));
      tidy();
      await letOthersRun();
    }
    // Noted before the file is replaced, so that after a kill either version is known to be ours.
    changeBatch(id, { table: { path, hashes: [hash.digest("hex"), ...(before ? [before] : [])] } }, services);
  }
  await writeAtomic(path, content(folder), { overwrite: Boolean(before), flush: false });
}
