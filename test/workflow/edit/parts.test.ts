import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listParameters } from "../../../src/workflow/parameters/index.ts";
import { toDocument } from "../../../src/workflow/read.ts";
import { IMAGE_TO_IMAGE, node, saved, setup, TEXT_TO_IMAGE } from "../../runs/setup.ts";
import { describeShared } from "../../support/needs.ts";
import { edit } from "./apply.ts";
import { graphOf, plain } from "./fixtures.ts";
import { linkFaults } from "./invariants.ts";
import { randomJoins } from "./joins.ts";

const UPSCALE = "blueprint:image upscale lanczos";
const ofClass = (prompt, type) => Object.entries(prompt).filter(([, { class_type }]) => class_type === type);

/** Edits a copy, runs it, and gives the prompt that the server received. */
async function ran(workflow_ref, operations, overrides = {}, product = undefined) {
  const { call, mock } = product ?? (await setup());
  const edited = await call("edit_workflow", { workflow_ref, operations, save_as: "joined.json" });
  const run = await call("workflow_run", { workflow_ref: "joined.json", overrides });
  expect(mock.submitted, `${edited.text}\n${run.text}`).toHaveLength(1);
  return mock.submitted[0].prompt;
}

test("a blueprint goes in before the save node, with its values", async () => {
  const prompt = await ran(IMAGE_TO_IMAGE, [{ op: "insert", workflow_ref: UPSCALE, values: { scale_by: 1.5 } }]);
  const [[id, { inputs }]] = ofClass(prompt, "ImageScaleBy").filter(([id]) => id.includes(":"));
  expect([inputs.scale_by, prompt[inputs.image[0]].class_type]).toEqual([1.5, "VAEDecode"]);
  expect(ofClass(prompt, "SaveImage")[0][1].inputs.images).toEqual([id, 0]);
});

test("a loader that leads to nothing saved does not take the first workflow's picture", async () => {
  const product = await setup();
  const load = node("LoadImage", { image: "example.png" });
  const [leftover, scale] = [
    node("ImageInvert", { image: ["1", 0] }),
    node("ImageScaleBy", { image: ["3", 0], upscale_method: "lanczos", scale_by: 2 }),
  ];
  const workflow_ref = product.put("part.json", { 1: load, 2: leftover, 3: load, 4: scale, 5: saved("4") });
  const prompt = await ran(IMAGE_TO_IMAGE, [{ op: "insert", workflow_ref }], {}, product);
  const [[, { inputs }]] = ofClass(prompt, "ImageScaleBy").filter(([id]) => id.includes(":"));
  expect(prompt[inputs.image[0]].class_type).toBe("VAEDecode");
});

test("a blueprint runs by itself, on the picture that it is given and on no other", async () => {
  const { call, mock } = await setup();
  await call("workflow_run", { workflow_ref: UPSCALE });
  expect(mock.submitted).toEqual([]);
  await call("workflow_run", { workflow_ref: UPSCALE, overrides: { image: "example.png", scale_by: 0.5 } });
  expect(
    Object.values(mock.submitted[0].prompt).map(({ inputs }) => inputs.scale_by ?? inputs.images ?? inputs.image),
  ).toEqual(["example.png", ["2:1", 0], 0.5]);
});

test("a whole workflow loses its loader and save node, and names still mean the first workflow", async () => {
  const operations = [{ op: "insert", workflow_ref: IMAGE_TO_IMAGE, values: { positive_prompt: "ink", steps: 3 } }];
  const prompt = await ran(TEXT_TO_IMAGE, operations, {
    positive_prompt: "a fox",
    steps: 2,
    width: 64,
    height: 96,
    seed: 5,
  });
  const samplers = ofClass(prompt, "KSampler").map(([, { inputs }]) => [
    prompt[inputs.positive[0]].inputs.text,
    inputs.steps,
    inputs.seed,
  ]);
  expect(samplers).toEqual([
    ["a fox", 2, 5],
    ["ink", 3, 5],
  ]);
  expect(prompt[5].inputs).toMatchObject({ width: 64, height: 96 });
  expect(ofClass(prompt, "VAEEncode")[0][1].inputs.pixels).toEqual(["8", 0]);
  expect([ofClass(prompt, "LoadImage").length, ofClass(prompt, "SaveImage").length]).toEqual([0, 1]);
});

test("a blank workflow is built from parts, and names mean the first of them", async () => {
  const operations = [
    { op: "add", workflow_ref: "template:default/landscape_subgraph", as: "draw" },
    { op: "add", workflow_ref: IMAGE_TO_IMAGE, as: "again" },
    { op: "add", node_class: "SaveImage", inputs: { images: "again" } },
  ];
  const prompt = await ran("blank:", operations, { positive_prompt: "a fox", width: 64, height: 64 });
  const [[, first], [, second]] = ofClass(prompt, "KSampler");
  const textOf = ({ inputs }) =>
    JSON.stringify(prompt[prompt[inputs.positive[0]].inputs.text[0]] ?? prompt[inputs.positive[0]]);
  expect([textOf(first).includes("a fox"), textOf(second).includes("a fox")]).toEqual([true, false]);
});

test("API files can be joined, twice over", async () => {
  const product = await setup();
  const host = product.put("host.json", { 1: node("LoadImage", { image: "example.png" }), 2: saved("1") });
  const part = product.put("part.json", {
    1: node("LoadImage", { image: "absent.png" }),
    2: node("ImageInvert", { image: ["1", 0] }),
    3: saved("2"),
  });
  const prompt = await ran(
    host,
    [part, part].map((workflow_ref) => ({ op: "insert", workflow_ref })),
    {},
    product,
  );
  const [[one, first], [two, second]] = ofClass(prompt, "ImageInvert");
  expect([first.inputs.image[0], second.inputs.image[0], prompt[2].inputs.images[0]]).toEqual(["1", one, two]);
});

test("a pasted graph is saved whole, in its own format", async () => {
  const { call, workspace } = await setup();
  await call("save_workflow", {
    graph: `\`\`\`json\n${JSON.stringify(plain())}\n\`\`\``,
    output_file_name: "pasted.json",
  });
  expect(JSON.parse(readFileSync(join(workspace, "pasted.json"), "utf8"))).toEqual(plain());
});

test("a duplicate has the original's inputs, and a group's copies feed each other", async () => {
  const one = await edit(plain(), { op: "duplicate", node: "sampler", values: { steps: 3 } });
  expect(one.inputs(10)).toEqual({ ...one.inputs(3), steps: 3 });
  const { inputs, document } = await edit(
    plain(),
    { op: "group", nodes: ["3", "8"], title: "Draw" },
    { op: "duplicate", group: "draw" },
  );
  expect([inputs(11).samples, inputs(11).vae, inputs(9).images]).toEqual([
    ["10", 0],
    ["4", 2],
    ["8", 0],
  ]);
  expect(document.groups.map(({ title }) => title)).toContain("Draw copy");
});

test("a copied Get node follows the copied Set node", async () => {
  const start = graphOf(
    [1, "LoadImage", ["example.png"]],
    [2, "SetNode", ["picture"], { IMAGE: [1, 0, "IMAGE"] }],
    [3, "GetNode", ["picture"]],
    [4, "SaveImage", ["out"], { images: [3, 0, "IMAGE"] }],
  );
  const { inputs } = await edit(start, { op: "duplicate", nodes: ["1", "2", "3", "4"] });
  expect([inputs(4).images, inputs(8).images]).toEqual([
    ["1", 0],
    ["5", 0],
  ]);
});

describeShared("joins of real workflows", () => {
  test("keep their links in order, and the first workflow's prompt and size", async () => {
    for await (const { name, host, part, document, catalogue } of randomJoins(100)) {
      const main = (own) =>
        listParameters(own, catalogue).flatMap(({ key, paths }) =>
          /^(positive_prompt|width|height)$/.test(key) ? `${key} ${paths}` : [],
        );
      // Some templates come with a stray link.
      const brought = [host, toDocument(part, catalogue)].flatMap(linkFaults);
      expect(linkFaults(document).length, name).toBeLessThanOrEqual(brought.length);
      expect(main(document), name).toEqual(expect.arrayContaining(main(host)));
    }
  }, 120_000);
});
