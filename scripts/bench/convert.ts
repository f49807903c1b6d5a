// Time to convert a workflow: bun scripts/bench/convert.ts <object_info.json> <folder of workflows>
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessRefused } from "../../src/errors.ts";
import { parseJson } from "../../src/json.ts";
import { catalogueOf } from "../../src/workflow/catalogue.ts";
import { compile } from "../../src/workflow/compile/index.ts";
import { parseWorkflow, toDocument } from "../../src/workflow/read.ts";

const ROUNDS = 15;
const [objectInfo = "", folder = ""] = process.argv.slice(2);
const catalogue = catalogueOf(parseJson(readFileSync(objectInfo, "utf8")));
const texts = readdirSync(folder)
  .map((name) => readFileSync(join(folder, name), "utf8"))
  .filter((text) => unlessRefused(() => parseWorkflow(text)));
const documents = texts.map((text) => toDocument(parseWorkflow(text), catalogue));

function report<T>(what: string, items: T[], work: (item: T) => unknown): void {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    for (const item of items) work(item);
    return (performance.now() - start) / items.length;
  });
  const [first] = rounds;
  const median = rounds.sort((a, b) => a - b)[ROUNDS >> 1];
  console.log(`${what}: ${median?.toFixed(3)} ms each (first round ${first?.toFixed(3)}), ${items.length} workflows`);
}

report("compile", documents, (document) => compile(document, catalogue));
report("parse and compile", texts, (text) => compile(toDocument(parseWorkflow(text), catalogue), catalogue));
