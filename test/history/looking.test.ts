import { expect, test } from "bun:test";
import { estimateRun } from "../../src/features/runs/estimate.ts";
import { wrap } from "../../src/media/sheet.ts";
import { colourImage, saved, solid } from "../runs/setup.ts";
import { isNear, pixelsOf } from "../support/pictures.ts";
import { until } from "../support/until.ts";
import { pictureWith, promptFor, withHistory } from "./setup.ts";

test("compare_to puts the other result on the left, and lists only what differs", async () => {
  const { runGraph, call } = await withHistory();
  const red = (await runGraph({ 1: colourImage(0xff0000), 2: saved("1") })).data.prompt_id;
  await runGraph({ 1: colourImage(0x0000ff), 2: saved("1") });
  const { data, images } = await call("show_output", { prompt_id: "last", compare_to: red.slice(0, 8) });
  expect(data.differences).toMatchObject([{ node: "1", input: "color", from: 0xff0000, to: 0x0000ff }]);
  const { at, width } = await pixelsOf(images[0].data);
  expect([isNear(at(20, 20), [255, 0, 0]), isNear(at(Math.floor(width / 2) + 18, 20), [0, 0, 255])]).toEqual([
    true,
    true,
  ]);
});

test("files are compared by the prompts inside them, and one without is not called the same", async () => {
  const { put, call } = await withHistory();
  put("a.png", pictureWith(promptFor("a fox")));
  put("b.png", pictureWith(promptFor("a fox", { steps: 4 })));
  put("photo.png", solid([0, 0, 0]));
  const compare = async (compare_to) => (await call("show_output", { path: "b.png", compare_to })).data.differences;
  expect(await compare("a.png")).toMatchObject([{ input: "steps", from: 20, to: 4 }]);
  expect(await compare("photo.png")).toBeUndefined();
});

test("path shows what an input may be, and nothing else", async () => {
  const { put, call, mock, leave, run } = await withHistory();
  put("my photos/a.png", solid([0, 0, 0], 20));
  put("note.png", "a secret");
  mock.files.input.write("theirs.png", solid([0, 0, 0], 24));
  await run();
  const show = async (path) => (await call("show_output", { path })).data;
  for (const [path, width] of Object.entries({ "my photos/a.png": 20, "theirs.png": 24, "run:last": 64 })) {
    expect((await show(path)).width, path).toBe(width);
  }
  expect((await show("note.png")).code).toBe("invalid_file");
  expect((await show("absent.png")).code).toBe("not_found");
  expect((await show(leave("../elsewhere.png", solid([0, 0, 0])))).code).toBe("not_allowed");
});

test("a run tells its slowest nodes, and what is usual", async () => {
  const { record, call } = await withHistory();
  record(promptFor("a cat"), { outcome: { seconds: 5 } });
  const prompt_id = record(promptFor("a fox"), { outcome: { seconds: 45, nodeSeconds: { 4: 5, 1: 40, 2: 0.01 } } });
  for (const tool of ["show_output", "wait_for_workflow"]) {
    expect((await call(tool, { prompt_id })).text).toContain(
      "Time: 45 s, usually 5 s. By node: 1 (CheckpointLoaderSimple) 40 s, 4 (KSampler) 5 s.",
    );
  }
});

test("an estimate comes from like runs on this server, scaled if none had these steps", async () => {
  const { record, context } = await withHistory();
  for (const seconds of [60, 10, 12]) record(promptFor("a cat"), { outcome: { seconds } });
  record(promptFor("a cat"), { state: "failed", outcome: { seconds: 1 } });
  record(promptFor("a cat"), { server: "http://another", outcome: { seconds: 1 } });
  const estimate = (options) => estimateRun({ prompt: promptFor("a fox", options) }, context);
  expect(estimate()).toEqual({ seconds: 12, isScaled: false });
  expect(estimate({ steps: 40 })).toEqual({ seconds: 24, isScaled: true });
  expect(estimate({ model: "other.safetensors" })).toBeUndefined();
});

test("a wait says how long is left", async () => {
  const { run, record, mock, call } = await withHistory({ mock: { faults: { hold: true } } });
  const { prompt_id } = (await run({}, { await: false })).data;
  await until(() => mock.queue.running);
  record(mock.submitted[0].prompt, { outcome: { seconds: 3000 } });
  expect((await call("wait_for_workflow", { prompt_id, timeout: 0 })).text).toMatch(/about 50 min left|takes 50 min/);
});

test("a narrow label breaks between words", () => {
  expect(wrap(["positive_prompt=a watercolour lighthouse"], 152)).toEqual([
    "positive_prompt=a",
    "watercolour",
    "lighthouse",
  ]);
  expect(wrap(["sampler_name=euler_ancestral"], 152)).toEqual(["sampler_name=", "euler_ancestral"]);
  expect(wrap(["x".repeat(500)], 152)).toHaveLength(6);
});
