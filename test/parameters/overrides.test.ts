// Each override is judged by the prompt that the server received.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { workOutSize } from "../../src/workflow/parameters/size-request.ts";
import { IMAGE_TO_IMAGE, node, setup, TEXT_TO_IMAGE } from "../runs/setup.ts";
import { graphOf, nested, plain, promptOf } from "../workflow/edit/fixtures.ts";

async function queued(workflow, overrides, prepare = () => {}) {
  const { call, mock, put } = await setup({ mock: { faults: { hold: true } } });
  prepare(mock);
  const workflow_ref = typeof workflow === "string" ? workflow : put("w.json", workflow);
  const { text } = await call("workflow_run", { workflow_ref, overrides, await: false });
  return { text, prompt: mock.submitted[0]?.prompt };
}

test.each([
  "positive_prompt",
  "prompt",
  "Positive Prompt",
  "6.text",
  "6.positive_prompt",
  "6.inputs.text",
  "6.widgets[0]",
  "Positive prompt.text",
])("%s sets the positive prompt alone", async (key) => {
  const { prompt } = await queued(TEXT_TO_IMAGE, { [key]: 'лиса {"a": 1} // \\(x\\)' });
  expect([prompt[6].inputs.text, prompt[7].inputs.text]).toEqual([
    'лиса {"a": 1} // \\(x\\)',
    "blurry, text, watermark",
  ]);
});

test("the reply shows a negative prompt that was replaced, and not one that was added to", async () => {
  const said = async (negative_prompt) => (await queued(TEXT_TO_IMAGE, { negative_prompt })).text;
  expect(await said("people")).toContain('replaced "blurry, text, watermark"');
  expect(await said("blurry, text, watermark, people")).not.toContain("replaced");
});

test("a file that is edited between two runs is sent as it is each time", async () => {
  const { runGraph, sent } = await setup({ mock: { faults: { hold: true } } });
  const graph = promptOf(plain());
  for (const steps of [11, 12]) {
    graph[3].inputs.steps = steps;
    await runGraph(graph, { await: false });
  }
  expect(sent(3).map(({ steps }) => steps)).toEqual([11, 12]);
});

test("prompts are found by their wires, not by titles or order", async () => {
  const swapped = promptOf(plain());
  Object.assign(swapped[3].inputs, { positive: ["7", 0], negative: ["6", 0] });
  const { prompt } = await queued(swapped, { positive_prompt: "yes", negative_prompt: "no" });
  expect([prompt[7].inputs.text, prompt[6].inputs.text]).toEqual(["yes", "no"]);
});

test("an input that a link or a subgraph's own widget decides gets the value where it is decided", async () => {
  const linked = { ...promptOf(plain()), 20: node("PrimitiveInt", { value: 14 }) };
  linked[3].inputs.steps = ["20", 0];
  expect((await queued(linked, { "3.steps": 10 })).prompt[20].inputs.value).toBe(10);
  const { prompt } = await queued(nested(), { "12:6.text": "inner", steps: 10 });
  expect(JSON.stringify(prompt)).toContain('"inner"');
  expect(prompt["12:3"].inputs.steps).toBe(10);
});

test("an ambiguous name lists its forms, a star sets all, and seed sets every seed", async () => {
  const two = promptOf(plain());
  two[30] = node("KSampler", { ...two[3].inputs, steps: 5, seed: 1, latent_image: ["3", 0] });
  two[8].inputs.samples = ["30", 0];
  const refused = await queued(two, { steps: 9 });
  expect(refused.prompt).toBeUndefined();
  expect(refused.text).toMatch(/3\.steps.*30\.steps/);
  const { prompt } = await queued(two, { "*.steps": 9, seed: "18446744073709551615" });
  for (const id of [3, 30]) expect(prompt[id].inputs).toMatchObject({ steps: 9, seed: 18446744073709551615n });
});

test("every fault is reported at once, each with the nearest valid value", async () => {
  const { prompt, text } = await queued(TEXT_TO_IMAGE, { sampler_name: "eular", steps: 0, checkpoint: "v1-5.ckpt" });
  expect(prompt).toBeUndefined();
  for (const part of ["euler", "steps", "v1-5-pruned-emaonly-fp16.safetensors"]) expect(text).toContain(part);
});

test.each([{ seed: 2 ** 60 }, { steps: 2.5 }, { steps: "many" }, { seed: 1, "3.seed": 2 }, { aspect_ratio: "tall" }])(
  "%j cannot be honoured exactly, and queues nothing",
  async (overrides) => expect((await queued(TEXT_TO_IMAGE, overrides)).prompt).toBeUndefined(),
);

test.each([
  [true, "a/m.safetensors", "a\\m.safetensors"],
  [false, "a\\m.safetensors", "a/m.safetensors"],
  [false, "m.safetensors", "a/m.safetensors"],
])("on a server where Windows is %p, the model %s is sent as %s", async (windows, saved, sent) => {
  const { mock, run, runGraph } = await setup({ mock: { windows } });
  mock.models.checkpoints.push("a/m.safetensors");
  const graph = promptOf(plain());
  graph[4].inputs.ckpt_name = saved;
  await runGraph(graph, { await: false });
  await run({ checkpoint: saved });
  expect(mock.submitted.map(({ prompt }) => prompt[4].inputs.ckpt_name)).toEqual([sent, sent]);
});

test("a model name that two folders hold is not guessed", async () => {
  const both = (mock) => mock.models.checkpoints.push("a/m.safetensors", "b/m.safetensors");
  const { prompt, text } = await queued(TEXT_TO_IMAGE, { checkpoint: "m.safetensors" }, both);
  expect(prompt).toBeUndefined();
  expect(text).toContain("b/m.safetensors");
});

test("a link to an output that does not exist never reaches the server's worker", async () => {
  const graph = promptOf(plain());
  graph[8].inputs.vae = ["4", 7];
  expect((await queued(graph, {})).prompt).toBeUndefined();
  graph[8].inputs.vae = ["99", 0];
  expect((await queued(graph, {})).prompt).toBeUndefined();
});

test("a value that only a browser can make is refused, with the way to run it", async () => {
  const webcam = { input: { required: { image: ["WEBCAM", {}] } }, output: ["IMAGE"] };
  const graph = graphOf([1, "WebcamCapture", [""]], [2, "SaveImage", ["a"], { images: [1, 0, "IMAGE"] }]);
  const { prompt, text } = await queued(graph, {}, (mock) => mock.nodes.add("WebcamCapture", webcam));
  expect(prompt).toBeUndefined();
  expect(text).toMatch(/browser|canvas:/);
});

test("2:3 at 1.5 megapixels is 1024 by 1536, also for a workflow that starts from a picture", async () => {
  const overrides = { aspect_ratio: "2:3", megapixels: 1.5 };
  expect((await queued(TEXT_TO_IMAGE, overrides)).prompt[5].inputs).toMatchObject({ width: 1024, height: 1536 });
  const { prompt } = await queued(IMAGE_TO_IMAGE, overrides);
  const encoder = Object.values(prompt).find(({ class_type }) => class_type === "VAEEncode");
  expect(prompt[encoder.inputs.pixels[0]].inputs).toMatchObject({ width: 1024, height: 1536 });
});

test("a size that is worked out is a whole number of steps, and within half a step of the request", async () => {
  const between = (min, max) => fc.double({ min, max, noNaN: true });
  await fc.assert(
    fc.property(between(0.2, 5), between(0.1, 16), fc.constantFrom(16, 32, 64), (aspect_ratio, megapixels, step) => {
      const { width, height } = workOutSize({ aspect_ratio, megapixels }, {}, step);
      expect([width % step, height % step]).toEqual([0, 0]);
      const exact = Math.sqrt(megapixels * 2 ** 20 * aspect_ratio);
      expect(Math.max(Math.abs(width - exact), Math.abs(height - exact / aspect_ratio))).toBeLessThan(step / 2 + 1e-6);
    }),
  );
});
