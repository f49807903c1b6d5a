// Node packs' own widgets and dynamic groups, judged by what the server received or the file holds.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { doubtsIn } from "../../../src/workflow/compile/doubts.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
import { applyOperations } from "../../../src/workflow/edit/index.ts";
import { lift } from "../../../src/workflow/lift.ts";
import { modelsIn } from "../../../src/workflow/models.ts";
import { applyOverrides, listParameters } from "../../../src/workflow/parameters/index.ts";
import { reconcile } from "../../../src/workflow/reconcile.ts";
import { colourImage, node, saved, setup } from "../../runs/setup.ts";
import { CLASSES, def, graphOf, plain, promptOf } from "../edit/fixtures.ts";

const LORAS = ["clay.safetensors", "style/ink.safetensors"];
const MANAGER = "Lora Loader (LoraManager)";
const POWER = "Power Lora Loader (rgthree)";
const pack = (required, output = [], more = {}) =>
  def(required, output, { python_module: "custom_nodes.some-pack", output_node: true, ...more });
const template = { required: { lora_name: [LORAS], strength: ["FLOAT", { default: 1 }] } };
const formats = {
  h264: [
    ["pix_fmt", ["yuv420p"]],
    ["crf", "INT", { default: 19 }],
  ],
};
const objectInfo = {
  ...CLASSES,
  LoraLoader: def({ lora_name: [LORAS] }),
  [MANAGER]: pack({ text: ["AUTOCOMPLETE_TEXT_LORAS"], loras: ["LORAS"] }),
  [POWER]: pack({}),
  "LoraLoader|pysssss": pack({ lora_name: [LORAS] }),
  mxSlider: pack({ Xi: ["INT"], Xf: ["FLOAT"], isfloatX: ["INT"] }),
  VHS_VideoCombine: pack({ format: [["gif", "h264"], { formats }], pingpong: ["BOOLEAN"] }),
  ImpactWildcardProcessor: pack(
    { wildcard_text: ["STRING"], populated_text: ["STRING"], mode: ["BOOLEAN"] },
    ["STRING"],
    { output_node: false },
  ),
  Rows: pack({ loras: ["COMFY_DYNAMICGROUP_V3", { template, min: 0, max: 3 }], after: ["INT"] }),
  SeededRows: pack({
    rows: ["COMFY_DYNAMICGROUP_V3", { template: { required: { seed: ["INT", { control_after_generate: true }] } } }],
  }),
  "easy kSampler": pack({ save_prefix: ["STRING"] }),
  "ShowText|pysssss": pack({ text: ["STRING"] }),
  Future: pack({ things: ["COMFY_NOVEL_V3", {}] }),
  Odd: pack({ size: ["INT"] }, ["INT"], { output_node: false }),
  Show: pack({ value: ["*"] }),
};
const catalogue = catalogueOf(objectInfo);
const inputsOf = (...row) => promptOf(graphOf([1, ...row]), catalogue)[1].inputs;
const edited = async (document, ...operations) => (await applyOperations(document, catalogue, operations)).document;

async function open(workflow, mock = {}) {
  const product = await setup({
    mock: { objectInfo, faults: { hold: true }, ...mock },
    env: { COMFYUI_BROWSER: "none" },
  });
  const workflow_ref = product.put("w.json", workflow);
  const run = async (overrides = {}) => {
    const { text } = await product.call("workflow_run", { workflow_ref, overrides, await: false });
    return { text, prompt: product.mock.submitted.at(-1)?.prompt };
  };
  return { ...product, workflow_ref, run, get: () => product.call("get_workflow", { workflow_ref }) };
}

describe("LoRA Manager", () => {
  const clay = { name: "clay", strength: 0.6, active: true, clipStrength: 0.6 };
  const values = ["<lora:clay:0.60>", [clay]];

  test.each([[values], [[{ version: 1, textWidgetName: "text" }, ...values]]])("%j is sent whole", (saved) => {
    expect(inputsOf(MANAGER, saved)).toEqual({ text: values[0], loras: { __value__: [clay] } });
  });

  test.each([
    ["an editor file", graphOf([1, MANAGER, values])],
    ["an API file", { 1: node(MANAGER, { text: values[0], loras: { __value__: [clay] } }) }],
  ])("in %s, the rows follow the text, and the text the rows", async (_, workflow) => {
    const { run } = await open(workflow);
    const ink = { name: "ink", strength: 1, active: true, clipStrength: 1 };
    expect((await run({ "1.text": "<lora:ink:1>" })).prompt[1].inputs.loras).toEqual({ __value__: [ink] });
    expect((await run({ lora: "ink" })).prompt[1].inputs.text).toBe("<lora:ink:0.6>");
  });

  test("a row names its file", () => {
    const prompt = promptOf(graphOf([1, MANAGER, values]), catalogue);
    expect(modelsIn(prompt, catalogue).map(({ name }) => name)).toEqual(["clay.safetensors"]);
  });
});

describe("a Power Lora Loader's row", () => {
  const stack = (lora, on = true) => graphOf([1, POWER, [{}, { on, lora, strength: 1 }, ""]]);

  test("with an absent file is missing, and is refused unless it is off", async () => {
    const { run, get } = await open(stack("absent.safetensors"));
    expect((await get()).text).toContain("loras/absent.safetensors");
    expect(await run()).toEqual({ text: expect.stringContaining("not installed"), prompt: undefined });
    expect((await (await open(stack("absent.safetensors", false))).run()).prompt).toBeDefined();
  });

  test("is respelt and overridden like a dropdown", async () => {
    const { run } = await open(stack("style\\ink.safetensors"));
    const row = async (overrides) => (await run(overrides)).prompt[1].inputs.lora_1;
    expect((await row({})).lora).toBe(LORAS[1]);
    expect(await row({ lora_strength: 0.6 })).toEqual({ on: true, lora: LORAS[1], strength: 0.6 });
    expect(await row({ lora: "clay", lora_strength: 0.5 })).toEqual({ on: true, lora: LORAS[0], strength: 0.5 });
  });
});

test("a name that Custom-Scripts saved with its picture is sent alone", () => {
  expect(inputsOf("LoraLoader|pysssss", [{ content: LORAS[0], image: null }])).toEqual({ lora_name: LORAS[0] });
});

describe("what the editor will load", () => {
  test("a slider's value goes to its properties", async () => {
    const start = graphOf([1, "mxSlider", [1, 1, 0], {}, { properties: { value: 20, decimals: 0 } }]);
    expect((await (await open(start)).run({ "1.Xf": 0.25 })).prompt[1].inputs).toEqual({
      Xi: 0,
      Xf: 0.25,
      isfloatX: 1,
    });
    const added = await edited(graphOf(), { op: "add", node_class: "mxSlider", values: { Xi: 7 } });
    const lifted = lift({ 1: node("mxSlider", { Xi: 7, Xf: 7, isfloatX: 0 }) }, catalogue);
    for (const { nodes } of [added, lifted]) expect(nodes[0].properties).toMatchObject({ value: 7, decimals: 0 });
  });

  test("a seed that the editor has no widget for takes no place in the array", () => {
    const classes = catalogueOf({ Varied: pack({ main_seed: ["INT:seed"], steps: ["INT"] }) });
    const lifted = lift({ 1: node("Varied", { main_seed: 5, steps: 11 }) }, classes);
    expect([lifted.nodes[0].widgets_values, promptOf(lifted, classes)[1].inputs]).toEqual([
      [11],
      { main_seed: 5, steps: 11 },
    ]);
  });

  test("Video Combine's values are saved by name", async () => {
    const values = { format: "h264", crf: 30 };
    const added = await edited(graphOf(), { op: "add", node_class: "VHS_VideoCombine", values });
    for (const { nodes } of [added, lift({ 1: node("VHS_VideoCombine", values) }, catalogue)])
      expect(nodes[0].widgets_values).toEqual({ ...values, pix_fmt: "yuv420p", pingpong: false });
  });
});

describe("a dynamic group", () => {
  test("sends each row and no count, from the editor's file and again once lifted", () => {
    const row = fc.tuple(fc.constantFrom(...LORAS), fc.nat(9));
    const property = fc.property(fc.array(row, { maxLength: 3 }), (rows) => {
      const fields = rows.flatMap(([name, strength], at) => [
        [`loras.${at}.lora_name`, name],
        [`loras.${at}.strength`, strength],
      ]);
      const inputs = { ...Object.fromEntries(fields), after: 5 };
      expect(inputsOf("Rows", [rows.length, ...rows.flat(), 5])).toEqual(inputs);
      const lifted = lift({ 1: node("Rows", inputs) }, catalogue);
      expect(lifted.nodes[0].widgets_values).toEqual([rows.length, ...rows.flat(), 5]);
      expect(promptOf(lifted, catalogue)[1].inputs).toEqual(inputs);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("a row's seed has its control mode under the editor's name for it", () => {
    const widgets_values_named = { rows: 1, "rows.0.seed": 4, "rows.0.seed.0": "increment" };
    const { prompt, sources } = compile(graphOf([1, "SeededRows", [], {}, { widgets_values_named }]), catalogue);
    expect([prompt[1].inputs, sources.get("1").get("rows.0.seed").control]).toEqual([
      { "rows.0.seed": 4 },
      "increment",
    ]);
  });

  test("is run, checked, edited and described", async () => {
    const { run, call, workflow_ref } = await open(graphOf([1, "Rows", [1, LORAS[0], 1, 5]]));
    expect((await run({ lora: "absent.safetensors" })).prompt).toBeUndefined();
    expect((await run({ lora_strength: 0.5 })).prompt[1].inputs["loras.0.strength"]).toBe(0.5);
    const operations = [{ op: "set", node: "1", values: { loras: 2, "loras.1.lora_name": "ink" } }];
    await call("edit_workflow", { workflow_ref, operations });
    expect(JSON.parse(readFileSync(workflow_ref, "utf8")).nodes[0].widgets_values).toEqual([
      2,
      LORAS[0],
      1,
      LORAS[1],
      1,
      5,
    ]);
    expect((await call("inspect_node", { node_class: "Rows" })).text).toContain("loras.0.strength");
  });
});

test("Easy-Use fills in the date of its prefixes, and mxToolkit's reroute is a link", () => {
  expect(inputsOf("easy kSampler", ["%date:yyyy%"]).save_prefix).toMatch(/^\d{4}$/);
  const document = graphOf([1, "Odd", [1]], [2, "mxReroute", [], { "": [1] }], [3, "Show", [], { value: [2] }]);
  expect(promptOf(document, catalogue)[3].inputs.value).toEqual(["1", 0]);
});

test("Custom-Scripts' presets are in the person's browser: the node is refused, and @name is pointed out", async () => {
  const document = graphOf([1, "PresetText|pysssss", ["mine"]], [2, "ShowText|pysssss", ["stale"], { text: [1] }]);
  expect(await (await open(document)).run()).toEqual({ text: expect.stringMatching(/PresetText.*canvas:/) });
  const ran = { 2: node("ShowText|pysssss", { text: "stale" }) };
  expect(compile(reconcile(document, ran, catalogue), catalogue)).toMatchObject({ problems: [], prompt: ran });

  const { run } = await open(graphOf([1, "ShowText|pysssss", ["a fox, @ink"]]));
  const { text, prompt } = await run();
  expect([text, prompt[1].inputs.text]).toEqual([expect.stringContaining('"@ink" is sent as written'), "a fox, @ink"]);
  expect((await run({ "1.text": "ann@example.com" })).text).not.toContain("preset");
});

test("an input kind never met is named in an editor file, and sent as it stands from an API file", async () => {
  const refused = await (await open(graphOf([1, "Future", [1, "a"]]))).run();
  expect(refused).toEqual({ text: expect.stringContaining("COMFY_NOVEL_V3"), prompt: undefined });
  const lifted = lift({ 1: node("Future", { "things.0": "a" }) }, catalogue);
  expect(compile(lifted, catalogue)).toMatchObject({ problems: [], prompt: { 1: { inputs: { "things.0": "a" } } } });
});

test.each([
  [[3], []],
  [[3, { curve: [] }], ["1"]],
  [[{ size: 3 }], ["1"]],
])("a node that saves %j puts %j in doubt", (values, doubted) => {
  const document = graphOf([1, "Odd", values], [2, "Show", [], { value: [1] }]);
  expect(doubtsIn(document, catalogue).map(({ node }) => node)).toEqual(doubted);
});

describe("overrides", () => {
  const wildcard = { wildcard_text: "{a|b}", populated_text: "a", mode: true };
  const fed = () => {
    const prompt = { ...promptOf(plain()), 20: node("ImpactWildcardProcessor", wildcard) };
    prompt[6].inputs.text = ["20", 0];
    return prompt;
  };

  test.each([
    ["a plain encoder of an API file", promptOf(plain())],
    ["an encoder that a wildcard node fed", fed()],
  ])("a choice is made for %s", async (_, workflow) => {
    const { prompt } = await (await open(workflow)).run({ positive_prompt: "a {tall|short} tower" });
    expect(JSON.stringify(prompt)).toMatch(/"a (tall|short) tower"/);
  });

  test("populated text is kept from the server's rewriting", async () => {
    const { prompt } = await (await open(fed())).run({ "20.populated_text": "mine" });
    expect(prompt[20].inputs).toMatchObject({ populated_text: "mine", mode: false });
  });

  test("batch_size sets an empty image", async () => {
    const { run } = await open({ 1: colourImage(0), 2: saved("1") });
    expect((await run({ batch_size: 3 })).prompt[1].inputs.batch_size).toBe(3);
  });

  test("the key that is listed for a LoRA's two strengths sets both", async () => {
    const prompt = promptOf(plain());
    const lora = (from) =>
      node("LoraLoader", { model: [from, 0], clip: [from, 1], lora_name: "x", strength_model: 1, strength_clip: 1 });
    Object.assign(prompt, { 20: lora("4"), 21: lora("20") });
    prompt[3].inputs.model = ["21", 0];
    const classes = catalogueOf(CLASSES);
    const document = lift(prompt, classes);
    const { key } = listParameters(document, classes).find(({ role }) => role === "lora_strength");
    const set = await applyOverrides(document, classes, { overrides: { [key]: 0.5 } });
    expect(set.prompt[20].inputs).toMatchObject({ strength_model: 0.5, strength_clip: 0.5 });
  });

  test.each([
    ["LoadAudio", "audio", "a.wav"],
    ["LoadVideo", "video", "a.mp4"],
  ])("a new %s on a server with no such file takes an upload", async (type, key, name) => {
    const shown = graphOf([1, type, [], {}, { widgets_values_named: {} }], [2, "Show", [], { value: [1] }]);
    const overrides = { [key]: name };
    const { prompt, problems } = await applyOverrides(shown, catalogue, {
      overrides,
      upload: async () => `up-${name}`,
    });
    expect([problems, Object.values(prompt[1].inputs)]).toEqual([[], [`up-${name}`]]);
  });
});
