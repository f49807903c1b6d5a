import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parseBuffer } from "music-metadata";
import { parseJson } from "../../src/base/json.ts";
import { paint } from "../../src/mock/media/paint.ts";
import { decodePng, encodePng } from "../../src/mock/media/png.ts";
import { mockComfy } from "../support/easel.ts";
import { describeShared, SHARED } from "../support/needs.ts";
import { flatImage, node, textToImage, wire } from "../support/wire.ts";

async function pictures(prompt, mock = undefined) {
  const api = wire((mock ?? (await mockComfy())).url);
  const [{ images }] = Object.values((await api.run(prompt)).outputs);
  return Promise.all(images.map(async (file) => decodePng(Buffer.from((await api.view(file)).bytes))));
}

test("the picture depends on prompt, seed and size, and on nothing else", async () => {
  const draw = async (values) => (await pictures(textToImage({ seed: 2n ** 64n - 1n, ...values })))[0];
  const picture = await draw();
  expect(await draw()).toEqual(picture);
  expect(await draw({ seed: 2n ** 64n - 2n })).not.toEqual(picture);
  expect(await draw({ text: "a blue lake" })).not.toEqual(picture);
  expect(await draw({ width: 96, height: 16 })).toMatchObject({ width: 96, height: 16 });
  const [first, second] = await pictures(textToImage({ batch_size: 2 }));
  expect(first).not.toEqual(second);
});

test("image nodes work on the pixels of an upload, and notice when it changes", async () => {
  const mock = await mockComfy();
  const prompt = {
    1: node("LoadImage", { image: "in.png" }),
    2: node("ImageInvert", { image: ["1", 0] }),
    3: node("ImageScale", { image: ["2", 0], upscale_method: "area", width: 2, height: 0, crop: "disabled" }),
    4: node("PreviewImage", { images: ["3", 0] }),
  };
  for (const red of [10, 20]) {
    mock.files.input.write("in.png", encodePng([{ width: 1, height: 1, rgb: Uint8Array.of(red, 0, 255) }]));
    const [{ width, height, rgb }] = await pictures(prompt, mock);
    expect([width, height, ...rgb.slice(-3)]).toEqual([2, 2, 255 - red, 255, 0]);
  }
});

test("a PNG survives another encoder's filters", async () => {
  const side = fc.integer({ min: 1, max: 40 });
  await fc.assert(
    fc.asyncProperty(fc.string(), side, side, async (seed, width, height) => {
      const picture = paint(seed, seed, width, height);
      expect(decodePng(Buffer.from(await new Bun.Image(encodePng([picture])).png().bytes()))).toEqual(picture);
    }),
    { numRuns: 30 },
  );
});

test("audio and video files have the length asked for", async () => {
  const mock = await mockComfy();
  await wire(mock.url).run({
    1: flatImage({ batch_size: 4 })[1],
    2: node("CreateVideo", { images: ["1", 0], fps: 8 }),
    3: node("SaveVideo", { video: ["2", 0], filename_prefix: "v", format: "mp4", "format.codec": "h264" }),
    4: node("EmptyAudio", { duration: 2.5, sample_rate: 48000, channels: 1 }),
    5: node("SaveAudio", { audio: ["4", 0], filename_prefix: "a" }),
  });
  const read = async (name) => (await parseBuffer(mock.files.output.read(name))).format;
  expect(await read("a_00001.flac")).toMatchObject({ duration: 2.5, sampleRate: 48000 });
  expect(await read("v_00001_.mp4")).toMatchObject({ trackInfo: [{ duration: 0.5, video: { pixelWidth: 32 } }] });
});

test("a paid node fails without a partner key, and history never holds the key", async () => {
  const api = wire((await mockComfy()).url);
  const prompt = { ...flatImage(), 1: node("OpenAIDalle3", { prompt: "dunes" }) };
  expect((await api.run(prompt)).status.messages.at(-1)[1].exception_message).toStartWith("Unauthorized");
  const entry = await api.run(prompt, { extra_data: { api_key_comfy_org: "partner-key" } });
  expect(entry.outputs[2].images).toHaveLength(1);
  expect(JSON.stringify(entry)).not.toContain("partner-key");
});

/** Gives the mock the models and input files that a prompt names, and no others. */
function stock(mock, prompt) {
  const values = Object.values(prompt).flatMap(({ inputs }) => Object.values(inputs));
  const named = (pattern) => values.filter((value) => typeof value === "string" && pattern.test(value));
  for (const folder in mock.models) mock.models[folder] = named(/\.(safetensors|pth|ckpt|pt)$/);
  const picture = mock.files.input.read("example.png");
  for (const name of named(/\.(png|jpe?g|webp|mp[34]|wav|flac|mov|m4a|glb|fbx)$/i))
    mock.files.input.write(name, picture);
}

describeShared("the mock with a real install's node classes and templates", () => {
  test("runs a sample of the templates to an output, unless they are newer than the classes", async () => {
    const corpus = join(SHARED, "corpus");
    const templates = join(corpus, "templates/workflows");
    const mock = await mockComfy({ objectInfo: join(corpus, "object_info.core.json"), templates });
    const api = wire(mock.url);
    const sample = readdirSync(join(corpus, "templates/expected"))
      .sort()
      .filter((_, index) => index % 10 === 0);
    let ran = 0;
    for (const name of sample) {
      expect((await api.get(`/templates/${name}`)).bytes).toEqual(readFileSync(join(templates, name)));
      const { prompt } = parseJson(readFileSync(join(corpus, "templates/expected", name), "utf8"));
      if (!Object.values(prompt).every(({ class_type }) => class_type)) continue;
      stock(mock, prompt);
      const { status, body } = await api.post("/prompt", { prompt, extra_data: { api_key_comfy_org: "key" } });
      // Some templates name a choice that a later release added.
      for (const { errors } of Object.values(body.node_errors)) expect(errors[0].type).toBe("value_not_in_list");
      if (status !== 200) continue;
      const entry = await api.finished(body.prompt_id);
      expect([name, entry.status.completed, Object.keys(entry.outputs).length > 0]).toEqual([name, true, true]);
      ran++;
    }
    expect(ran).toBeGreaterThan(sample.length * 0.75);
  });
});
