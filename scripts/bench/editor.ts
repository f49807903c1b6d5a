// What the hidden editor adds to planning a run, in this process. It needs what the browser tests need.
// With COMFYUI_TEST_URL and EASEL_WORKFLOWS (files, separated as in PATH), it also times those on that server.
import { join } from "node:path";
import { EditorStep } from "../../src/features/runs/editor/index.ts";
import { planRun } from "../../src/features/runs/plan.ts";
import type { Context } from "../../src/services/context.ts";
import { hiddenEditorOf } from "../../src/services/editor/index.ts";
import { servedScripts } from "../../src/services/editor/scripts.ts";
import { prepare } from "../../src/workflow/parameters/index.ts";
import { toDocument } from "../../src/workflow/read.ts";
import { ROOT } from "../build.ts";
import { head, median, row, timed } from "./support/measure.ts";
import { WORKFLOWS, withContext } from "./support/planning.ts";
import { freshHome } from "./support/stage.ts";

// Not literals, since test code carries no types.
const { FRONTENDS, hasEditor } = await import(join(ROOT, "test/support/editor.ts"));
const { chainOf, saved, serveScriptedPacks } = await import(join(ROOT, "test/support/scripted-packs.ts"));

const KNOWN_ROUNDS = 51;

/** The editor's step alone, on a workflow that it has answered and that is read anew each time, as for a call. */
async function known(workflow_ref: string, context: Context): Promise<number> {
  const { opened, catalogue } = await planRun({ workflow_ref, overrides: {} }, context);
  const rounds: number[] = [];
  while (rounds.length < KNOWN_ROUNDS) {
    const document = structuredClone(toDocument(opened.file, catalogue));
    const job = await prepare(document, catalogue, { overrides: {}, seeds: "fresh" });
    rounds.push(await timed(() => new EditorStep({ document, catalogue }, opened, context).check(job)));
  }
  return median(rounds);
}

/** Each workflow must be one that the earlier ones teach nothing about. */
async function measure(url: string, [first = "", ...later]: string[]): Promise<number[]> {
  const start = await withContext(url, async (context) => {
    const scripts = await servedScripts(context);
    return scripts ? timed(() => hiddenEditorOf(context).start(scripts)) : Number.NaN;
  });
  return withContext(url, async (context) => {
    const plan = (workflow_ref: string): Promise<number> =>
      timed(() => planRun({ workflow_ref, overrides: {} }, context));
    const firstMs = await plan(first);
    const laterMs: number[] = [];
    for (const file of later) laterMs.push(await plan(file));
    const figures = [start, firstMs, median(laterMs), Math.max(...laterMs), await known(first, context)];
    const { exports } = hiddenEditorOf(context);
    return [...figures, exports];
  });
}

head(
  "Server, ms",
  "The editor's start",
  "First plan",
  "A later one",
  "The slowest",
  "The check of a known one",
  "Exports",
);
for (const version of FRONTENDS) {
  if (!hasEditor(version)) {
    row(`mock, ${version}`, "needs Chromium and that frontend");
    continue;
  }
  const { mock } = await serveScriptedPacks(version);
  const filler = Array.from({ length: 19 }, () => ["Plain", "text"]);
  const files = ["a", "b", "c", "d", "e", "f"].map((text) =>
    saved(freshHome().PWD, chainOf(["Shouts", text], ...filler)),
  );
  row(`mock, ${version}`, ...(await measure(mock.url, files)));
  await mock.close();
}
const real = process.env.COMFYUI_TEST_URL;
if (real && WORKFLOWS.length > 0) row("real", ...(await measure(real, WORKFLOWS)));
process.exit();
