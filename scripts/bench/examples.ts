// Whether we send each workflow in EASEL_WORKFLOWS as the Run button of the ComfyUI at COMFYUI_TEST_URL does.
import { basename, join } from "node:path";
import { stringifyJson } from "../../src/base/json.ts";
import { openWorkflow } from "../../src/features/library/open.ts";
import { isSameValue } from "../../src/features/runs/editor/patch.ts";
import { planRun } from "../../src/features/runs/plan.ts";
import type { Context } from "../../src/services/context.ts";
import { diffPrompts } from "../../src/workflow/diff.ts";
import type { Prompt } from "../../src/workflow/prompt.ts";
import { ROOT } from "../build.ts";
import { head, row } from "./support/measure.ts";
import { WORKFLOWS, withContext } from "./support/planning.ts";

/** A value that differs is put down to the clock or to chance only if the editor does not repeat it in a new page. */
const NEW_PAGES = 3;

const url = process.env.COMFYUI_TEST_URL;
if (!url || WORKFLOWS.length === 0) {
  console.log("Needs COMFYUI_TEST_URL and EASEL_WORKFLOWS.");
  process.exit();
}
// Not a literal, since test code carries no types.
const button = await (await import(join(ROOT, "test/support/run-button.ts"))).runButtonOf(url);

/** Node ids do not count, as the editor renumbers some. It also rounds a 64-bit seed. */
function differences(theirs: Prompt, ours: Prompt): string[] {
  return diffPrompts(theirs, ours).flatMap((found) => {
    if (found.change !== "changed") return found.node;
    return isSameValue(found.to, found.from) ? [] : `${found.node}.${found.input}`;
  });
}

async function judge(path: string, context: Context): Promise<[outcome: string, places?: string[]]> {
  const opened = { ...(await openWorkflow(path, context)), keepsSeeds: true };
  if (opened.file.format === "api") return ["no editor file"];
  const text = stringifyJson(opened.file.document);
  const theirs: Prompt | undefined = await button.press(text);
  if (!theirs) return ["the editor cannot run it"];
  if (Object.values(theirs).some((node) => !node.class_type)) return ["lacks nodes"];
  const [job] = (
    await planRun({ workflow_ref: path, overrides: {} }, context, {
      opened,
      shared: { random: Math.random, now: new Date() },
    })
  ).jobs;
  if (job.problems.some(({ code }) => code === "needs_browser")) return ["refused, naming canvas:", []];
  const found = differences(theirs, job.prompt);
  let unexplained = found;
  for (let tries = 0; tries < NEW_PAGES && unexplained.length > 0; tries++) {
    await button.forgetPage();
    const varying = differences(theirs, (await button.press(text)) ?? theirs);
    unexplained = unexplained.filter((place) => !varying.includes(place));
  }
  if (unexplained.length > 0) return ["differs", unexplained];
  return found.length > 0 ? ["the same, but where the editor differs from itself", found] : ["the same"];
}

const counts = new Map<string, number>();
await withContext(url, async (context) => {
  for (const path of WORKFLOWS) {
    const [outcome, places] = await judge(path, context);
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
    if (places) console.log(`${basename(path)}: ${outcome} ${places.slice(0, 6).join(" ")}`);
  }
});
await button.close();
head("Outcome", "Workflows");
for (const [outcome, count] of counts) row(outcome, String(count));
process.exit();
