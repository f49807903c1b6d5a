// Faults that other converters have, each with its right result.
import { describe, expect, test } from "bun:test";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
import { parseWorkflow } from "../../../src/workflow/read.ts";
import { CLASSES, def, graphOf, nodeOf, twins } from "../edit/fixtures.ts";

const model = { key: "m", inputs: { required: { seed: ["INT"], fixed: ["BOOLEAN"], mark: ["BOOLEAN"] } } };
const catalogue = catalogueOf({
  ...CLASSES,
  Forced: def({ text: ["STRING", { forceInput: true }], a: ["INT"], b: ["INT"] }),
  Rate: def({ frames: ["INT"], rate: ["FLOAT,INT", { widgetType: "FLOAT" }], batch: ["INT"] }),
  Hosted: def({ model: ["COMFY_DYNAMICCOMBO_V3", { options: [model] }] }),
  Buttons: def({ seed: ["INT"], text: ["STRING"] }),
  Upper: def({ text: ["STRING", { forceInput: true }] }, ["STRING"]),
  "Power Lora Loader (rgthree)": def({}, ["MODEL", "CLIP"]),
});

const convert = (document, options) => compile(document, catalogue, options);
const inputsOf = (id, ...rows) => convert(graphOf(...rows)).prompt[id].inputs;

describe("values", () => {
  test.each([
    ["Forced", [1, 2], { a: 1, b: 2 }],
    ["Forced", ["", 1, 2], { a: 1, b: 2 }],
    ["Rate", [97, 25, 1], { frames: 97, rate: 25, batch: 1 }],
    ["Hosted", ["m", -1, false, true], { model: "m", "model.seed": -1, "model.fixed": false, "model.mark": true }],
    ["Buttons", [7, "randomize", "hi"], { seed: 7, text: "hi" }],
    ["EmptyLatentImage", { height: 64, width: 32, batch_size: 2 }, { width: 32, height: 64, batch_size: 2 }],
    ["CheckpointLoaderSimple", ["absent.safetensors"], { ckpt_name: "absent.safetensors" }],
  ])("%s saved as %j", (type, saved, sent) => {
    expect(inputsOf(1, [1, type, saved])).toEqual(sent);
  });

  test("names win over an array that does not fit; without them, text in a number's place is an error", () => {
    const row = [1, "Buttons", ["hi", null, 7]];
    expect(inputsOf(1, [...row, {}, { widgets_values_named: { text: "hi", seed: 7 } }])).toEqual({
      seed: 7,
      text: "hi",
    });
    expect(convert(graphOf(row)).problems[0].message).toStartWith('Node 1 (Buttons), input seed, holds the text "hi"');
  });

  test("a 64-bit seed stays exact", () => {
    const text = JSON.stringify(graphOf([1, "Buttons", ["SEED"]])).replace('"SEED"', "18446744073709551615");
    expect(convert(parseWorkflow(text).document).prompt[1].inputs.seed).toBe(2n ** 64n - 1n);
  });

  test("each instance of a subgraph sends its own value", () => {
    const document = twins();
    Object.assign(nodeOf(document, 12), { inputs: [], widgets_values: ["A"] });
    nodeOf(document.definitions.subgraphs[0], 6).widgets_values = ["X"];
    const { prompt } = convert(document);
    expect([prompt["12:6"].inputs.text, prompt["13:6"].inputs.text]).toEqual(["A", "a desert"]);
  });

  test("Power Lora rows become objects", () => {
    const rows = ["a", "b"].map((lora) => ({ on: true, lora, strength: 1 }));
    expect(inputsOf(1, [1, "Power Lora Loader (rgthree)", [{}, ...rows, ""]])).toEqual({
      lora_1: rows[0],
      lora_2: rows[1],
    });
  });

  test("dates, node values and choices are filled in", () => {
    const document = graphOf(
      [1, "SaveImage", ["%date:yyyy-MM-dd%/%EmptyLatentImage.width%_%height%"]],
      [2, "CLIPTextEncode", ["a {red|{blue|green}} \\{fox\\} // later"]],
      [3, "EmptyLatentImage", [64, 64, 1]],
    );
    const { prompt } = convert(document, { now: new Date(2027, 0, 2), random: () => 0.9 });
    expect([prompt[1].inputs.filename_prefix, prompt[2].inputs.text]).toEqual([
      "2027-01-02/64_%height%",
      "a green {fox} ",
    ]);
  });
});

describe("links", () => {
  const loader = [1, "CheckpointLoaderSimple", ["a"]];
  const decoder = (origin) => [9, "VAEDecode", [], { vae: [origin, 0, "VAE"] }];

  test.each([
    ["Set and Get", [2, "SetNode", ["v"], { VAE: [1, 2] }], [3, "GetNode", ["v"]], decoder(3)],
    ["two reroutes", [2, "Reroute", [], { "": [1, 2] }], [3, "Reroute", [], { "": [2] }], decoder(3)],
    ["Use Everywhere", [2, "Anything Everywhere", [], { anything: [1, 2, "VAE"] }], [3, "Note", ["x"]], decoder(null)],
  ])("%s give one direct link", (_, ...rows) => {
    const { prompt, missingTypes } = convert(graphOf(loader, ...rows));
    expect([Object.keys(prompt), prompt[9].inputs, missingTypes]).toEqual([["1", "9"], { vae: ["1", 2] }, []]);
  });

  test("a bypassed node passes each type on, and a muted one nothing", () => {
    const through = (mode) =>
      inputsOf(
        3,
        loader,
        [2, "LoraLoader", [], { model: [1, 0], clip: [1, 1] }, { mode }],
        [3, "CLIPTextEncode", ["a"], { clip: [2, 1] }],
      );
    expect([through(4).clip, through(2).clip]).toEqual([["1", 1], undefined]);
  });

  test("a bypassed source with nothing upstream leaves the widget's own value", () => {
    expect(inputsOf(2, [1, "Upper", [], {}, { mode: 4 }], [2, "CLIPTextEncode", ["own"], { text: [1] }]).text).toBe(
      "own",
    );
  });

  test("reroutes in a circle are an error", () => {
    const { problems } = convert(graphOf([2, "Reroute", [], { "": [3] }], [3, "Reroute", [], { "": [2] }], decoder(3)));
    expect(problems[0].message).toContain("in a circle");
  });

  test("an empty result is an error that says why, and missing classes are still named", () => {
    expect(convert(graphOf([1, "SaveImage", [], {}, { mode: 4 }])).problems[0].message).toContain(
      "bypassed: 1 (SaveImage)",
    );
    expect(convert(graphOf([1, "Absent"], [2, "SaveImage", [], {}, { mode: 4 }])).missingTypes).toEqual(["Absent"]);
  });

  test("an old group node runs as its members, with the instance's values", () => {
    const members = [
      { type: "EmptyImage", widgets_values: [1, 1, 1, 0] },
      { type: "ImageInvert", inputs: [{ name: "image", type: "IMAGE" }] },
    ];
    const document = graphOf([1, "workflow>Pair", [64, 32, 1, 0]], [2, "SaveImage", ["x"], { images: [1] }]);
    document.extra = { groupNodes: { Pair: { nodes: members, links: [[0, 0, 1, 0]] } } };
    const { prompt } = convert(document);
    expect([prompt["1:0"].inputs.height, prompt["1:1"].inputs.image, prompt[2].inputs.images]).toEqual([
      32,
      ["1:0", 0],
      ["1:1", 0],
    ]);
  });
});

describe("limits", () => {
  /** Each level holds `width` instances of the next. */
  function tower(depth, width) {
    const instances = (level) =>
      Array.from({ length: width }, (_, id) => ({ id, type: level < depth ? `s${level}` : "EmptyImage" }));
    const subgraphs = Array.from({ length: depth }, (_, level) => ({ id: `s${level}`, nodes: instances(level + 1) }));
    return { nodes: instances(0), definitions: { subgraphs } };
  }

  test("subgraphs may be 32 deep, and no deeper", () => {
    expect(Object.keys(convert(tower(32, 1)).prompt)).toHaveLength(1);
    for (const depth of [33, 5000]) expect(() => convert(tower(depth, 1))).toThrow("more than 32 deep");
  });

  test("a small file that would expand without end is refused before it does", () => {
    expect(() => convert(tower(30, 10))).toThrow("more than 20000 nodes");
  });

  test("a subgraph that holds itself is refused", () => {
    const document = tower(1, 1);
    document.definitions.subgraphs[0].nodes[0].type = "s0";
    expect(() => convert(document)).toThrow("contains itself");
  });

  test.each([
    { definitions: true },
    { nodes: [{ id: 1, type: "A", mode: "4" }] },
    { nodes: [{ id: 1, type: "A", inputs: [{ name: "a", link: "1" }] }] },
    { definitions: { subgraphs: [{ nodes: [], outputs: [{ name: "a", linkIds: 0 }] }] } },
  ])("%j is damage", (part) => expect(() => parseWorkflow(JSON.stringify({ nodes: [], ...part }))).toThrow("damaged"));

  test("too much text, or too many API nodes, are refused", () => {
    expect(() => parseWorkflow(" ".repeat(50_000_001))).toThrow("larger than 50 MB");
    const nodes = Array.from({ length: 20_001 }, (_, id) => [id, { class_type: "A" }]);
    expect(() => parseWorkflow(JSON.stringify(Object.fromEntries(nodes)))).toThrow("more than 20000 nodes");
  });
});
