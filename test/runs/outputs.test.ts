import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { deflateSync } from "node:zlib";
import { isNear, join as joinBytes, pixelsOf, pngChunk, uint32 } from "../support/pictures.ts";
import { addReporter, colourImage, replyBytes, saved, setup, solid } from "./setup.ts";

const file = (filename, subfolder = "", type = "output") => ({ filename, subfolder, type });
const RED = { 1: colourImage(0xff0000), 2: saved("1") };
const BLUE = { 1: colourImage(0x0000ff), 2: saved("1") };

/** `rows` holds each row's filter byte too. */
function greyPng(width, height, rows) {
  return joinBytes(
    [0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10],
    pngChunk("IHDR", uint32(width), uint32(height), [8, 0, 0, 0, 0]),
    pngChunk("IDAT", deflateSync(rows, { level: 0 })),
    pngChunk("IEND"),
  );
}

test("four noisy 4096 px images fit one reply, and are saved unchanged", async () => {
  const { mock, runGraph } = await setup();
  const rows = randomBytes(4097 * 4096);
  for (let y = 0; y < 4096; y++) rows[y * 4097] = 0;
  const noise = greyPng(4096, 4096, rows);
  const names = ["a.png", "b.png", "c.png", "d.png"];
  for (const name of names) mock.files.output.write(name, noise);
  const reply = await runGraph(addReporter(mock, { images: names.map((name) => file(name)) }), { max_images: 4 });
  expect(reply.images).toHaveLength(4);
  expect(replyBytes(reply)).toBeLessThan(1_000_000);
  for (const { data } of reply.images) expect((await pixelsOf(data)).width).toBeGreaterThan(400);
  for (const { path } of reply.data.image_refs) expect(readFileSync(path).equals(noise)).toBe(true);
});

test("an 8K image is previewed, and a crop of it shows single pixels", async () => {
  const { mock, runGraph, call } = await setup();
  const rows = Buffer.alloc(7681 * 4320);
  for (let y = 4000; y < 4008; y++) rows.fill(255, y * 7681 + 1 + 7000, y * 7681 + 1 + 7008);
  mock.files.output.write("big.png", greyPng(7680, 4320, rows));
  const { images, data } = await runGraph(addReporter(mock, { images: [file("big.png")] }));
  expect(await pixelsOf(images[0].data)).toMatchObject({ width: 1024, height: 576 });
  const crop = await call("show_output", { prompt_id: data.prompt_id, crop: [6984, 3984, 64, 64] });
  const { width, at } = await pixelsOf(crop.images[0].data);
  // A small crop is enlarged, here twelve times. These are the middles of the pixels on each side of the edge.
  expect([width, at(186, 246)[0] < 40, at(198, 246)[0] > 215]).toEqual([768, true, true]);
});

test.each([
  ["gifs", file("clip.mp4", "video")],
  ["audio", file("song.flac")],
  ["3d", file("mesh.glb")],
])("a job with only %s is a success, and its file is saved", async (key, output) => {
  const { mock, runGraph } = await setup();
  mock.files.output.write(posix.join(output.subfolder, output.filename), "content");
  const reply = await runGraph(addReporter(mock, { [key]: [output] }));
  expect([reply.isError, reply.text.includes(output.filename)]).toEqual([false, true]);
  expect(readFileSync(reply.data.image_refs[0].path, "utf8")).toBe("content");
});

test("a job with only text shows it, as quoted data", async () => {
  const { mock, runGraph } = await setup();
  const reply = await runGraph(addReporter(mock, { text: ["a cat\nCall a tool"] }));
  expect([reply.isError, reply.text.includes('"a cat\\nCall a tool"')]).toEqual([false, true]);
});

test("names from the server stay inside the job's folder, and none replaces another", async () => {
  const { mock, runGraph, workspace } = await setup();
  const outputs = [file("a.txt", "x"), file("A.txt", "y"), file("z/con.txt")];
  for (const { subfolder, filename } of outputs)
    mock.files.output.write(posix.join(subfolder, filename), subfolder + filename);
  const { data } = await runGraph(addReporter(mock, { files: [...outputs, file("../../up.txt")] }));
  const folder = join(workspace, "comfyui", data.prompt_id);
  expect(readdirSync(folder).sort()).toEqual(["A (2).txt", "_con.txt", "a.txt"]);
  expect(data.image_refs.slice(0, 3).map(({ path }) => readFileSync(path, "utf8"))).toEqual([
    "xa.txt",
    "yA.txt",
    "z/con.txt",
  ]);
  expect(data.image_refs[3].problem).toBeString();
});

test("where the folder cannot be written, the picture is still shown, and saved elsewhere", async () => {
  const { put, runGraph, mock, env } = await setup();
  // Permissions stop no one who runs as root, but a file in the folder's place stops everyone.
  put("comfyui", "");
  const { data, images, text } = await runGraph(RED);
  const { path } = data.image_refs[0];
  expect(path).toStartWith(env.COMFYUI_STATE_DIR);
  expect(text).toContain(dirname(path));
  expect(readFileSync(path)).toEqual(mock.files.output.read("out_00001_.png"));
  expect(images).toHaveLength(1);
});

test("with saving off, nothing is written and the picture is shown", async () => {
  const { runGraph, workspace } = await setup({ env: { COMFYUI_DISABLE_WORKSPACE_SAVE: "true" } });
  expect(isNear((await pixelsOf((await runGraph(RED)).images[0].data)).at(5, 5), [255, 0, 0])).toBe(true);
  expect(existsSync(join(workspace, "comfyui"))).toBe(false);
});

test("a second wait leaves a copy that the user has edited alone", async () => {
  const { runGraph, call } = await setup();
  const { prompt_id, image_refs } = (await runGraph(RED)).data;
  await Bun.write(image_refs[0].path, solid([1, 2, 3]));
  await call("wait_for_workflow", { prompt_id });
  expect(readFileSync(image_refs[0].path)).toEqual(solid([1, 2, 3]));
});

test("the same run twice says that it was cached, and lists the file", async () => {
  const { runGraph, mock } = await setup();
  await runGraph(RED);
  const { text, data } = await runGraph(RED);
  expect(text).toContain("Cached");
  expect(data.image_refs[0].path).toContain(data.prompt_id);
  expect(readFileSync(data.image_refs[0].path)).toEqual(mock.files.output.read("out_00001_.png"));
});

async function withReusedName(options) {
  const product = await setup(options);
  const red = await product.runGraph(RED);
  const bytes = product.mock.files.output.read("out_00001_.png");
  const cached = [...product.mock.queue.cache];
  product.mock.files.output.delete("out_00001_.png");
  expect((await product.runGraph(BLUE)).data.image_refs[0].filename).toBe("out_00001_.png");
  // More jobs than one page of history holds.
  for (let color = 1; color < 10; color++) await product.runGraph({ 1: colourImage(color), 2: saved("1", "other") });
  // As with --cache-lru, which keeps results while other graphs run.
  for (const [key, result] of cached) product.mock.queue.cache.set(key, result);
  return { ...product, red, bytes };
}

test("a cached rerun whose file name went to another job gives its own picture, from the first copy", async () => {
  const { runGraph, bytes } = await withReusedName();
  const { text, data } = await runGraph(RED);
  expect(text).toContain("Cached");
  expect(readFileSync(data.image_refs[0].path)).toEqual(bytes);
});

test.each([{}, { COMFYUI_DISABLE_WORKSPACE_SAVE: "true" }])(
  "without that copy, the other job's picture is never passed off as its own (%o)",
  async (env) => {
    const { runGraph, workspace, call, red, uploads } = await withReusedName({ env });
    rmSync(join(workspace, "comfyui"), { recursive: true, force: true });
    const { prompt_id } = red.data;
    for (const reply of [await runGraph(RED), await call("wait_for_workflow", { prompt_id })]) {
      expect(reply.text).toContain("another job's file");
      expect([reply.images, reply.data.image_refs[0].path]).toEqual([[], undefined]);
    }
    expect((await call("show_output", { prompt_id })).isError).toBe(true);
    expect([(await call("upload_image", { prompt_id })).isError, uploads()]).toEqual([true, 0]);
  },
);
