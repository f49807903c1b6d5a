// Our prices against the badges that the real editor draws. Workflows are only opened, never queued.
import { expect, test } from "bun:test";
import { badgePrice } from "../../src/features/cost/badge.ts";
import { formulaEvaluator } from "../../src/features/cost/formula.ts";
import { catalogueOf } from "../../src/workflow/catalogue.ts";
import { CHROMIUM, openRealEditor } from "../support/editor.ts";
import { describeIf, REAL_URL } from "../support/needs.ts";

const CREDITS_PER_DOLLAR = 211;
const TEMPLATES = 40;
const get = async (path) => (await fetch(REAL_URL + path)).json();

/** Runs in the page. */
async function badgesOf(workflow) {
  const { app } = window;
  await app.loadGraphData(workflow, true, false, null, { skipAssetScans: true, silentAssetErrors: true });
  const paid = app.graph.nodes.filter((node) => node.mode === 0 && node.constructor.nodeData?.price_badge);
  const read = () => paid.map((node) => [`${node.id}`, node.badges.at(-1)().text]);
  // The first reading starts each formula; the second sees its result.
  read();
  await new Promise((resolve) => setTimeout(resolve, 200));
  return { badges: read(), prompt: (await app.graphToPrompt()).output };
}

describeIf(REAL_URL && CHROMIUM, "Chromium and a real ComfyUI", { optionalInCi: true })("price badges", () => {
  test("agree with the editor's", async () => {
    const catalogue = catalogueOf(await get("/object_info"));
    const gallery = (await get("/templates/index.json")).flatMap((category) => category.templates);
    const names = [...new Set(gallery.map(({ name }) => name))].filter((name) => name.startsWith("api_")).sort();
    const page = await openRealEditor(REAL_URL);

    const checked = [];
    for (const name of names.filter((_, index) => index % Math.floor(names.length / TEMPLATES) === 0)) {
      const { badges, prompt } = await page.evaluate(badgesOf, await get(`/templates/${name}.json`));
      for (const [id, text] of badges) {
        const shown = /^~?([\d,./-]+) credits(\/Run)?/.exec(text);
        const def = catalogue.get(prompt[id].class_type);
        const price = badgePrice(prompt, prompt[id], def, await formulaEvaluator());
        if (!shown || !price) continue;
        const credits = shown[1].replaceAll(",", "").split(/[-/]/).map(Number);
        const slack = [credits[0] - price.min * CREDITS_PER_DOLLAR, price.max * CREDITS_PER_DOLLAR - credits.at(-1)];
        // For a wired widget the editor prices the stale value under the wire, which our range need only include.
        const wired = def.price_badge.depends_on.widgets.some((widget) =>
          Array.isArray(prompt[id].inputs[widget.name]),
        );
        const agrees = slack.every((gap) => gap > -0.051 && (wired || gap < 0.051)) && Boolean(shown[2]) === !price.per;
        checked.push({ name, text, price, agrees });
      }
    }
    console.log(`${checked.length} badges checked`);
    expect(checked.filter(({ agrees }) => !agrees)).toEqual([]);
    expect(checked.length).toBeGreaterThanOrEqual(20);
  }, 220_000);
});
