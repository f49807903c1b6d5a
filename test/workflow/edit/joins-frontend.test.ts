// Joined workflows, opened by the real editor: it must export the prompt that we compile.
// EASEL_JOINS says how many; 100 take some minutes. With a real ComfyUI, each of its blueprints is tried too.
import { expect, test } from "bun:test";
import { freshText } from "../../../src/features/editing/save-text.ts";
import { frontendPlugin } from "../../../src/mock/frontend.ts";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
import { parseWorkflow } from "../../../src/workflow/read.ts";
import { unwrap } from "../../../src/workflow/validate/values.ts";
import { mockComfy } from "../../support/easel.ts";
import { CHROMIUM, frontendFolder, hasEditor, openRealEditor } from "../../support/editor.ts";
import { describeIf, describeShared, REAL_URL as url } from "../../support/needs.ts";
import { objectInfoOf } from "./corpus.ts";
import { joined, randomJoins } from "./joins.ts";

const VERSION = "1.62.3";

/** Runs in the page. */
async function exported(text) {
  await window.app.loadGraphData(JSON.parse(text), true, false, null, {
    skipAssetScans: true,
    silentAssetErrors: true,
  });
  return JSON.parse(JSON.stringify((await window.app.graphToPrompt()).output));
}

/** The inputs that the editor exports otherwise, apart from those that depend on chance, the clock or a browser. */
async function differences(page, { name, document, catalogue }) {
  const theirs = await page.evaluate(exported, freshText(document));
  const [ours, other] = [0, 0.99].map(
    (draw) => compile(document, catalogue, { random: () => draw, now: new Date(draw * 1e12) }).prompt,
  );
  const byBrowser = compile(document, catalogue).problems.filter(({ code }) => code === "needs_browser");
  const text = (value) => JSON.stringify(value, (_, own) => (typeof own === "bigint" ? Number(own) : own));
  const found = Object.keys({ ...ours, ...theirs }).flatMap((id) => {
    if (!ours[id] || !theirs[id]) return `${id} is only ${ours[id] ? "ours" : "the editor's"}`;
    const { required, optional } = catalogue.get(ours[id].class_type)?.input ?? {};
    return Object.keys({ ...ours[id].inputs, ...theirs[id].inputs })
      .filter((input) => input.split(".")[0] in { ...required, ...optional })
      .filter((input) => !byBrowser.some((problem) => problem.node === id && problem.input === input))
      .map((input) => [input, ...[ours, theirs, other].map((prompt) => text(unwrap(prompt[id].inputs[input])))])
      .filter(([, our, their, again]) => our !== their && our === again)
      .map(
        ([input, our, their]) =>
          `${id}.${input} (${ours[id].class_type}): ${our?.slice(0, 60)}, not ${their?.slice(0, 60)}`,
      );
  });
  console.log(name, found.join("\n  ") || "right");
  return found.map((line) => `${name}: ${line}`);
}

describeShared("joined workflows", () => {
  describeIf(hasEditor(VERSION), `Chromium and frontend ${VERSION}`)("in the editor", () => {
    test("seeded joins export what we compile", async () => {
      const mock = await mockComfy({
        objectInfo: objectInfoOf("templates"),
        plugins: [await frontendPlugin(frontendFolder(VERSION))],
      });
      const page = await openRealEditor(mock.url);
      const wrong = [];
      for await (const join of randomJoins(Number(process.env.EASEL_JOINS ?? 12)))
        wrong.push(...(await differences(page, join)));
      expect(wrong).toEqual([]);
    }, 1_800_000);
  });
});

describeIf(url && CHROMIUM, "Chromium and a real ComfyUI", { optionalInCi: true })("blueprints", () => {
  test("each, added to a blank workflow, exports what we compile", async () => {
    const get = async (path) => (await fetch(url + path)).json();
    const catalogue = catalogueOf(await get("/object_info"));
    const page = await openRealEditor(url);
    const ids = Object.keys(await get("/global_subgraphs"));
    const wrong = [];
    for (const id of ids) {
      const { name, data } = await get(`/global_subgraphs/${id}`);
      const document = await joined(undefined, parseWorkflow(data), catalogue, "add");
      wrong.push(...(await differences(page, { name, document, catalogue })));
    }
    expect(wrong).toEqual([]);
    expect(ids.length).toBeGreaterThan(0);
  }, 1_800_000);
});
