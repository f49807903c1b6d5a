// Describing 5,000 LoRAs with headers as long as SDXL's, and what the check of fit adds to a run.
import { linkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/base/settings.ts";
import { describeModels } from "../../src/features/models/describe.ts";
import { checkPairings } from "../../src/features/models/preflight.ts";
import { planRun } from "../../src/features/runs/plan.ts";
import { startMock } from "../../src/mock/index.ts";
import type { Context } from "../../src/services/context.ts";
import { openServices } from "../../src/tools/services.ts";
import { Draft } from "../../src/workflow/parameters/draft.ts";
import { pairingsOf } from "../../src/workflow/parameters/pairings.ts";
import { head, inTurns, row, timed } from "./support/measure.ts";
import { furnishModels, unetLora, writeSafetensors } from "./support/models.ts";
import { overStdio } from "./support/session.ts";
import { freshHome } from "./support/stage.ts";

const COUNT = 5000;
/** The rest are hard links to these, so that the files take 20 MB and not 2 GB. */
const DISTINCT = 50;

const root = freshHome().HOME;
furnishModels(root);
const captions = Object.fromEntries(Array.from({ length: 1500 }, (_, n) => [`caption number ${n}`, n]));
const tensors = { __metadata__: { ss_tag_frequency: JSON.stringify({ set: captions }) }, ...unetLora(2048, 100) };
const names = Array.from({ length: COUNT }, (_, n) => `folder${n % 20}/lora${n}.safetensors`);
const pathOf = (name = ""): string => join(root, "models", "loras", name);
for (const [n, name] of names.entries()) {
  if (n < DISTINCT) writeSafetensors(pathOf(name), tensors);
  else linkSync(pathOf(names[n % DISTINCT]), pathOf(name));
  const sidecar = { base_model: "Pony", civitai: { trainedWords: [`word${n}`], description: "text ".repeat(1000) } };
  if (n % 2) writeFileSync(pathOf(name).replace(".safetensors", ".metadata.json"), JSON.stringify(sidecar));
}

const mock = await startMock({ root });
const env = freshHome({ COMFYUI_SERVER_URL: mock.url, COMFYUI_STATE_DIR: freshHome().HOME });
const newProcess = async (): Promise<Context> => ({
  ...(await openServices(loadSettings(env))),
  signal: new AbortController().signal,
  oneShot: false,
  progress() {},
  approve: async () => "unreachable",
});
const describeAll = (context: Context) => () => timed(() => describeModels("loras", names, context));

const context = await newProcess();
head(`${COUNT.toLocaleString("en")} LoRAs, half with a sidecar`, "ms");
row("Described for the first time", await describeAll(context)());
row("Again", ...(await inTurns(9, [describeAll(context)])));
row("Again, from the database alone", await describeAll(await newProcess())());
const session = await overStdio(env);
const listing = () => timed(() => session.call("comfyui_list_models", { fits: "SDXL" }));
row("list_models with fits, with the mock's own listing", ...(await inTurns(5, [listing])));

head("A run's check", "ms");
for (const loras of [[], ["ink:0.8", "clay", "glow"]]) {
  const { jobs, catalogue } = await planRun({ workflow_ref: "auto:text-to-image", overrides: { loras } }, context);
  const { wiring } = new Draft(jobs[0].document, catalogue);
  row(`${loras.length} LoRAs`, ...(await inTurns(51, [() => timed(() => checkPairings(pairingsOf(wiring), context))])));
}
process.exit();
