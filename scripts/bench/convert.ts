// Each converter on the same parsed templates, in a new process of its own runtime.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { ROOT } from "../build.ts";
import { OBJECT_INFO, TEMPLATES } from "./support/corpus.ts";
import { figure, head, median, row } from "./support/measure.ts";
import { ARTOKUN, installPeers, NODE, program } from "./support/peers.ts";
import { freshHome } from "./support/stage.ts";

const [TURNS, ROUNDS] = [3, 7];
const files = readdirSync(TEMPLATES)
  .filter((name) => name.endsWith(".json") && !name.startsWith("index"))
  .map((name) => join(TEMPLATES, name));

// Both scripts parse each file anew, untimed, since a converter may change its input. They print each round's mean.
const script = (setUp: string): string => `
  import { readFileSync } from "node:fs";
  const read = (file) => JSON.parse(readFileSync(file, "utf8"));
  const [info, files] = [read(${JSON.stringify(OBJECT_INFO)}), read(0)];
  ${setUp}
  for (let round = 0; round < ${ROUNDS}; round++) {
    let ms = 0;
    for (const file of files) {
      const [ui, start] = [read(file), performance.now()];
      try { convert(ui); } catch {}
      ms += performance.now() - start;
    }
    console.log(ms / files.length);
  }`;

const python = (setUp: string): string => `
import json, sys, time
read = lambda file: json.load(open(file, encoding="utf-8"))
info, files = read(${JSON.stringify(OBJECT_INFO)}), json.load(sys.stdin)
${setUp}
for _ in range(${ROUNDS}):
    seconds = 0
    for file in files:
        ui, start = read(file), time.perf_counter()
        try: convert(ui)
        except Exception: pass
        seconds += time.perf_counter() - start
    print(seconds * 1000 / len(files))`;

/** A script given on Bun's command line runs at half the speed of one in a file. */
function saved(name: string, text: string): string {
  const file = join(freshHome().PWD, name);
  writeFileSync(file, text);
  return file;
}

const from = (...path: string[]): string => `await import(${JSON.stringify(join(...path))})`;

const CONVERTERS = {
  "comfy-easel": [
    process.execPath,
    saved(
      "ours.mjs",
      script(`
      const catalogue = (${from(ROOT, "src/workflow/catalogue.ts")}).catalogueOf(info);
      const { compile } = ${from(ROOT, "src/workflow/compile/index.ts")};
      const { readWorkflow, toDocument } = ${from(ROOT, "src/workflow/read.ts")};
      const convert = (ui) => compile(toDocument(readWorkflow(ui), catalogue), catalogue);`),
    ),
  ],
  artokun: [
    NODE,
    saved(
      "artokun.mjs",
      script(`
      const { convertUiToApi } = ${from(ARTOKUN, "services/workflow-converter.js")};
      const convert = (ui) => convertUiToApi(ui, info);`),
    ),
  ],
  "Comfy Org": [
    ...[program("official", "python"), "-c"],
    python("from comfy_cli.workflow_to_api import convert_ui_to_api\nconvert = lambda ui: convert_ui_to_api(ui, info)"),
  ],
  draftsman: [
    ...[program("draftsman", "python"), "-c"],
    python("from comfy_draftsman.graph.model import Workflow\nconvert = lambda ui: Workflow.from_ui(ui).to_api(info)"),
  ],
};

await installPeers();
const runs = Object.values(CONVERTERS).map((command) => ({ command, first: [] as number[], later: [] as number[] }));
for (let turn = 0; turn < TURNS; turn++) {
  for (const { command, first, later } of runs) {
    const printed = await $`${command} < ${Response.json(files)}`.text();
    const [cold = 0, ...warm] = printed.match(/^[\d.]+$/gm)?.map(Number) ?? [];
    first.push(cold);
    later.push(...warm);
  }
}

head(`ms for each of ${files.length} templates`, ...Object.keys(CONVERTERS), "Best peer ÷ ours");
for (const [name, pass] of [
  ["First pass", "first"],
  ["Later passes", "later"],
] as const) {
  const [ours = 0, ...theirs] = runs.map((run) => median(run[pass]));
  row(name, ours, ...theirs, `${figure(Math.min(...theirs) / ours)}×`);
}
