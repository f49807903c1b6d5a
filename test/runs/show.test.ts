import { expect, test } from "bun:test";
import { solid as solidFrame } from "../../src/mock/media/picture.ts";
import { Sketch } from "../../src/mock/nodes/sketch.ts";
import { isNear, pixelsOf, png, wav } from "../support/pictures.ts";
import { until } from "../support/until.ts";
import { addReporter, colourImage, node, saved, setup } from "./setup.ts";

const QUARTERS = png(2000, 1000, (x, y) => [x < 1000 ? 255 : 0, y < 500 ? 255 : 0, 0]);

/** A finished run that made these files. */
async function withRun(files, options) {
  const product = await setup(options);
  for (const [name, bytes] of Object.entries(files)) product.mock.files.output.write(name, bytes);
  const listed = Object.keys(files).map((filename) => ({ filename, subfolder: "", type: "output" }));
  const { prompt_id } = (await product.runGraph(addReporter(product.mock, { files: listed }), { max_images: 0 })).data;
  return { ...product, prompt_id, show: (args = {}) => product.call("show_output", { prompt_id, ...args }) };
}

/** The mock decodes no video, so these stand in for ComfyUI's nodes: any video is ten frames, each redder. */
function addVideoNodes({ nodes }, { sampler }) {
  const frames = ({ signature }, indexes) => ({
    values: [
      Sketch.of(
        signature,
        indexes.map((n) => solidFrame(32, 32, (n * 25) << 16)),
      ),
    ],
  });
  const add = (name, required, output, behaviour) => nodes.add(name, { input: { required }, output }, behaviour);
  add("GetVideoComponents", { video: ["VIDEO"] }, ["IMAGE"], (call) =>
    frames(call, Array.isArray(call.inputs.video) ? call.inputs.video : [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]),
  );
  add("GetImageSize", { image: ["IMAGE"] }, ["INT", "INT", "INT"], ({ inputs }) => ({
    values: [32, 32, inputs.image.frames().length],
  }));
  add(
    "ImageFromBatch",
    { image: ["IMAGE"], batch_index: ["INT"], length: ["INT"] },
    ["IMAGE"],
    ({ inputs, signature }) => ({
      values: [Sketch.of(signature, [inputs.image.frames()[inputs.batch_index]])],
    }),
  );
  if (sampler === "absent") return;
  add("VideoFrameSample", { video: ["VIDEO"], num_frames: ["INT"] }, ["VIDEO"], ({ inputs: { num_frames } }) => ({
    values: [
      sampler === "miscounts"
        ? [0]
        : Array.from({ length: num_frames }, (_, n) => Math.round((n * 9) / (num_frames - 1))),
    ],
  }));
}

async function redsOf({ images }, columns, rows) {
  const { width, height, at } = await pixelsOf(images[0].data);
  const red = (n) =>
    at(
      Math.floor(((width - 6) / columns) * (n % columns)) + 20,
      Math.floor(((height - 6) / rows) * Math.floor(n / columns)) + 20,
    )[0];
  return Array.from({ length: columns * rows }, (_, n) => Math.round(red(n) / 25));
}

const MP4 = Buffer.from("\0\0\0\x18ftypisom\0\0\0\0isomiso2", "latin1");

test("an image is scaled down, and a small crop is enlarged", async () => {
  const { show } = await withRun({ "a.png": QUARTERS });
  const whole = await show();
  expect([whole.text.includes("2000x1000"), (await pixelsOf(whole.images[0].data)).width]).toEqual([true, 1568]);
  const { width, at } = await pixelsOf((await show({ crop: [950, 450, 100, 100] })).images[0].data);
  expect([width, isNear(at(20, 20), [255, 255, 0]), isNear(at(560, 560), [0, 0, 0])]).toEqual([700, true, true]);
  expect((await show({ crop: [2000, 0, 10, 10] })).text).toContain("2000x1000");
});

test("transparency is shown as checks, and said", async () => {
  const { show } = await withRun({ "a.png": png(64, 64, () => [255, 0, 0, 0]) });
  const { text, images } = await show();
  const [red, green] = (await pixelsOf(images[0].data)).at(4, 4);
  expect([text.includes("transparency"), Math.abs(red - green) < 16]).toEqual([true, true]);
});

test("a batch is one sheet, and a file of it is chosen by name", async () => {
  const { runGraph, call } = await setup();
  const { prompt_id } = (await runGraph({ 1: colourImage(255, 3), 2: saved("1", "sub/x") })).data;
  const show = (args) => call("show_output", args);
  expect(await show({ prompt_id })).toMatchObject({ text: expect.stringContaining("sub/x_00003_.png"), images: [{}] });
  for (const args of [{ prompt_id, filename: "x_00002_.png" }, { filename: "sub/x_00002_.png" }]) {
    expect((await show(args)).data).toEqual({ width: 32, height: 32 });
  }
  for (const args of [
    { prompt_id, crop: [0, 0, 4, 4] },
    { prompt_id, filename: "y.png" },
  ]) {
    expect(await show(args)).toMatchObject({ isError: true, text: expect.stringContaining("x_00001_.png") });
  }
});

test("a sound's length", async () => {
  const { show } = await withRun({ "a.wav": wav(2.5) });
  expect((await show()).text).toContain("2.5 s long");
});

test.each(["works", "miscounts", "absent"])(
  "a video's frames, first to last, leave no job behind (sampling node: %s)",
  async (sampler) => {
    const { show, mock, prompt_id } = await withRun({ "a.mp4": MP4 });
    addVideoNodes(mock, { sampler });
    expect(await redsOf(await show({ frames: 4 }), 2, 2)).toEqual([0, 3, 6, 9]);
    expect(mock.submitted[1].prompt.load.inputs.file).toBe("a.mp4 [output]");
    expect([...mock.queue.history.keys()]).toEqual([prompt_id]);
  },
);

test("a video that the server has replaced is sent back from the copy here", async () => {
  const { show, mock } = await withRun({ "a.mp4": MP4 });
  addVideoNodes(mock, { sampler: "works" });
  mock.files.output.write("a.mp4", "another job's video");
  await show();
  expect([mock.submitted[1].prompt.load.inputs.file, mock.files.temp.read("a.mp4")]).toEqual(["a.mp4 [temp]", MP4]);
});

test("a sweep of videos shows a frame of each", async () => {
  const { runGraph, mock } = await setup();
  addVideoNodes(mock, { sampler: "works" });
  const graph = {
    1: colourImage(0, 2),
    2: node("CreateVideo", { images: ["1", 0], fps: 8 }),
    3: node("SaveVideo", { video: ["2", 0], filename_prefix: "v", format: "auto", "format.codec": "auto" }),
  };
  expect(await redsOf(await runGraph(graph, { sweep: { "2.fps": [8, 16] } }), 2, 1)).toEqual([5, 5]);
});

test("a cancelled look at frames leaves nothing in the queue", async () => {
  const { mock, another, prompt_id, run } = await withRun({ "a.mp4": MP4 });
  addVideoNodes(mock, { sampler: "works" });
  mock.faults.hold = true;
  await run({}, { await: false });
  const stop = new AbortController();
  const looking = (await another({}, { signal: stop.signal })).call("show_output", { prompt_id });
  await until(() => mock.submitted.length === 3);
  stop.abort();
  await looking;
  expect([mock.queue.pending, mock.queue.running.interrupted]).toEqual([[], undefined]);
});

test("an animation whose frames the server cannot take out still shows its first", async () => {
  const { runGraph, call } = await setup();
  const save = node("SaveAnimatedPNG", { images: ["1", 0], filename_prefix: "a", fps: 6, compress_level: 4 });
  await runGraph({ 1: colourImage(0xff0000, 3), 2: save });
  const { text, images } = await call("show_output", { prompt_id: "last" });
  expect(text).toContain("first frame");
  expect(isNear((await pixelsOf(images[0].data)).at(5, 5), [255, 0, 0])).toBe(true);
});

test("with no arguments, recent runs come newest first", async () => {
  const { run, call, mock } = await setup();
  for (const seed of [1, 2]) await run({ seed });
  const [first, second] = mock.submitted.map(({ prompt_id }) => prompt_id);
  expect((await call("show_output")).text).toMatch(
    new RegExp(`${second} succeeded.*00002.*\n${first} succeeded.*00001`),
  );
});

test("a file in a subfolder of the output folder is found by a Windows path", async () => {
  const { call, mock } = await setup();
  const picture = png(30, 20, () => [0, 0, 0]);
  mock.files.output.write("папка/лиса.png", picture);
  expect((await call("show_output", { filename: "папка\\лиса.png" })).data).toMatchObject({ width: 30, height: 20 });
});
