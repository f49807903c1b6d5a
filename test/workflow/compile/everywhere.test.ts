// Where Use Everywhere 7.8 sends a broadcast, in the cases that its description leaves open.
import { expect, test } from "bun:test";
import { graphOf, promptOf } from "../edit/fixtures.ts";

const loader = (id, more) => [id, "CheckpointLoaderSimple", ["a.safetensors"], {}, more];
const rules = (ue_properties, more) => ({ properties: { ue_properties, ...more } });
const everywhere = (...from) => [8, "Anything Everywhere", [], { anything: from }, rules({ version: "7.8" })];
const encoder = (id, wired, more) => [id, "CLIPTextEncode", ["a"], wired, more];

test("a bypassed node gets a broadcast and passes it on", () => {
  const rows = [loader(1), [2, "LoraLoader", [], {}, { mode: 4 }], everywhere(1, 1, "CLIP")];
  const refusing = encoder(3, { clip: [2, 1, "CLIP"] }, { properties: { rejects_ue_links: true } });
  expect(promptOf(graphOf(...rows, refusing))[3].inputs.clip).toEqual(["1", 1]);
});

test("with the positive prompt muted, the negative one does not take its place", () => {
  const prompts = [8, "Prompts Everywhere", [], { a: [1, 0, "CONDITIONING"], b: [2, 0, "CONDITIONING"] }];
  const { inputs } = promptOf(graphOf(encoder(1, {}, { mode: 2 }), encoder(2), prompts, [3, "KSampler"]))[3];
  expect([inputs.positive, inputs.negative]).toEqual([undefined, ["2", 0]]);
});

test("the links that an earlier run left in the file are worked out anew", () => {
  const document = graphOf(encoder(3, { clip: [1, 1, "CLIP"] }), loader(1), loader(2), everywhere(2, 1, "CLIP"));
  expect(promptOf(document)[3].inputs.clip).toEqual(["1", 1]);
  expect(promptOf({ ...document, extra: { links_added_by_ue: [1] } })[3].inputs.clip).toEqual(["2", 1]);
});

test("in a file from before frontend 1.16, the widgets that were made inputs take broadcasts", () => {
  const latent = [2, "EmptyLatentImage", [64, 64, 1], { width: [null, 0, "INT"] }];
  const document = graphOf([1, "PrimitiveInt", [512]], latent, everywhere(1, 0, "INT"));
  expect(promptOf(document)[2].inputs).toMatchObject({ width: ["1", 0], height: 64 });
});

test("a node that broadcasts its own outputs keeps its rules, though it has no version", () => {
  const source = loader(1, rules({ title_regex: "^Mine" }, { ue_convert: true }));
  const prompt = promptOf(graphOf(source, encoder(2, {}, { title: "Mine" }), encoder(3)));
  expect([prompt[2].inputs.clip, prompt[3].inputs.clip]).toEqual([["1", 1], undefined]);
});

test("a subgraph's open output takes a broadcast", () => {
  const subgraph = { ...graphOf(loader(1), everywhere(1, 1, "CLIP")), id: "inside", inputs: [] };
  subgraph.outputs = [{ name: "clip", type: "CLIP" }];
  const document = {
    ...graphOf([2, "inside"], encoder(3, { clip: [2, 0, "CLIP"] })),
    definitions: { subgraphs: [subgraph] },
  };
  expect(promptOf(document)[3].inputs.clip).toEqual(["2:1", 1]);
});
