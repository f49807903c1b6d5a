// Everyday tasks through the executable, on a real ComfyUI with an SD 1.5 checkpoint. No paid graph is queued.
// With EASEL_PICTURES set to a folder, the replies are printed and their pictures kept there, to be looked at.
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import imageToImage from "../../src/mock/demos/image-to-image.json" with { type: "json" };
import textToImage from "../../src/mock/demos/text-to-image.json" with { type: "json" };
import { connect, scratchEnv } from "../support/easel.ts";
import { describeReal, REAL_URL } from "../support/needs.ts";
import { isNear, pixelsOf, png, wav } from "../support/pictures.ts";
import { later } from "../support/scratch.ts";
import { node } from "./setup.ts";

const SLOW = 600_000;
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const get = (path) => fetch(REAL_URL + path);
const ranAs = async (id) => (await (await get(`/history/${id}`)).json())[id];
const bytesOf = async (file) => Buffer.from(await (await get(`/view?${new URLSearchParams(file)}`)).bytes());
let kept = 0;

async function start() {
  const env = scratchEnv(REAL_URL);
  const { call } = await connect(env);
  const [checkpoint] = await (await get("/models/checkpoints")).json();
  async function ask(tool, args) {
    const waits = tool === "workflow_run" && { timeout: 500 };
    const reply = await call(tool, { ...args, ...waits }, { timeout: SLOW });
    const pictures = reply.images.map(({ data }) => Buffer.from(data, "base64"));
    const bytes = Buffer.byteLength(JSON.stringify(args) + reply.text);
    if (process.env.EASEL_PICTURES) {
      console.log(`${tool} ${JSON.stringify(args)}\n${reply.text}\n(${bytes} bytes)\n`);
      for (const picture of pictures) writeFileSync(join(process.env.EASEL_PICTURES, `${++kept}.jpg`), picture);
    }
    expect(reply.isError ? reply.text : "").toBe("");
    return { text: reply.text, pictures, bytes, ids: reply.text.match(UUID) ?? [] };
  }
  async function onServer(workflow) {
    const name = `workflows/easel-${crypto.randomUUID().slice(-6)}.json`;
    const route = `${REAL_URL}/userdata/${encodeURIComponent(name)}`;
    const body = JSON.stringify(workflow).replaceAll(
      '"v1-5-pruned-emaonly-fp16.safetensors"',
      JSON.stringify(checkpoint),
    );
    await fetch(route, { method: "POST", body });
    later(() => fetch(route, { method: "DELETE" }));
    return `server:${name}`;
  }
  function put(name, content) {
    writeFileSync(join(env.MCP_WORKSPACE_DIR, name), content instanceof Uint8Array ? content : JSON.stringify(content));
    return name;
  }
  return { ask, onServer, put, checkpoint, workspace: env.MCP_WORKSPACE_DIR };
}

/** Node 7 gives four frames: red, green, blue, white. */
function fourFrames() {
  const still = (color) => node("EmptyImage", { width: 96, height: 64, batch_size: 1, color });
  const pair = (a, b) => node("ImageBatch", { image1: [a, 0], image2: [b, 0] });
  return {
    1: still(0xff0000),
    2: still(0xff00),
    3: still(0xff),
    4: still(0xffffff),
    5: pair("1", "2"),
    6: pair("3", "4"),
    7: pair("5", "6"),
  };
}

describeReal("on a real ComfyUI", () => {
  test(
    "run a saved workflow, feed its picture on, and rerun the picture",
    async () => {
      const { ask, onServer, put, checkpoint, workspace } = await start();
      const overrides = { positive_prompt: "a red fox in snow", seed: 42, steps: 2, width: 96, height: 64 };
      const first = await ask("workflow_run", { workflow_ref: await onServer(textToImage), overrides });
      const { prompt, outputs } = await ranAs(first.ids[0]);
      expect(prompt[2]).toMatchObject({
        3: { inputs: { seed: 42, steps: 2 } },
        6: { inputs: { text: "a red fox in snow" } },
      });
      const [file] = outputs[9].images;
      const original = readFileSync(join(workspace, "comfyui", first.ids[0], file.filename));
      expect(original.equals(await bytesOf(file))).toBe(true);
      expect(await pixelsOf(first.pictures[0])).toMatchObject({ width: 96, height: 64 });
      expect(first.bytes).toBeLessThan(1000);

      const fed = await ask("workflow_run", {
        workflow_ref: await onServer(imageToImage),
        overrides: { image: `run:${first.ids[0]}`, positive_prompt: "a watercolour fox", steps: 1 },
      });
      const filename = (await ranAs(fed.ids[0])).prompt[2][10].inputs.image;
      expect(original.equals(await bytesOf({ filename, type: "input" }))).toBe(true);
      expect(fed.bytes).toBeLessThan(900);

      const again = await ask("workflow_run", { workflow_ref: put("theirs.png", original), overrides: { checkpoint } });
      expect((await ranAs(again.ids[0])).prompt[2]).toEqual(prompt[2]);
      expect(again.pictures[0].equals(first.pictures[0])).toBe(true);
      expect(again.bytes).toBeLessThan(1000);
    },
    SLOW,
  );

  test(
    "three seeds by two cfg values, on one sheet",
    async () => {
      const { ask, onServer } = await start();
      const { ids, pictures, bytes } = await ask("workflow_run", {
        workflow_ref: await onServer(textToImage),
        overrides: { width: 64, height: 64, steps: 1 },
        sweep: { seed: [1, 2, 3], cfg: [4, 7] },
      });
      const ran = await Promise.all(ids.map(async (id) => (await ranAs(id)).prompt[2][3].inputs));
      expect(ran.map(({ seed, cfg }) => `${seed}/${cfg}`)).toEqual(["1/4", "1/7", "2/4", "2/7", "3/4", "3/7"]);
      expect([pictures.length, bytes < 1400]).toEqual([1, true]);
    },
    SLOW,
  );

  test(
    "a paid template's price, and what a subgraph template would send",
    async () => {
      const { ask } = await start();
      const paid = await ask("workflow_run", {
        workflow_ref: "template:default/api_openai_dall_e_3_t2i",
        dry_run: true,
      });
      expect(paid.text).toMatch(/Cost: api, about \$0\.\d\d/);
      const overrides = { positive_prompt: "a fox", steps: 6 };
      const shown = await ask("workflow_run", {
        workflow_ref: "template:default/image_z_image_turbo",
        overrides,
        dry_run: true,
      });
      expect(shown.text).toMatch(/KSampler .*steps=6/);
      expect(shown.bytes).toBeLessThan(3000);
    },
    SLOW,
  );

  const video = node("CreateVideo", { images: ["7", 0], fps: 4 });
  const options = { images: ["7", 0], filename_prefix: "easel/clip", fps: 4 };
  test.each([
    [
      "MP4",
      {
        8: video,
        9: node("SaveVideo", {
          video: ["8", 0],
          filename_prefix: "easel/clip",
          format: "auto",
          "format.codec": "auto",
        }),
      },
    ],
    ["WebM", { 9: node("SaveWEBM", { ...options, codec: "vp9", crf: 10 }) }],
    ["WebP", { 9: node("SaveAnimatedWEBP", { ...options, lossless: true, quality: 80, method: "default" }) }],
    ["APNG", { 9: node("SaveAnimatedPNG", { ...options, compress_level: 4 }) }],
  ])(
    "the frames of %s, in order",
    async (_format, ending) => {
      const { ask, put } = await start();
      const { ids } = await ask("workflow_run", {
        workflow_ref: put("clip.json", { ...fourFrames(), ...ending }),
        max_images: 0,
      });
      const { width, height, at } = await pixelsOf(
        (await ask("show_output", { prompt_id: ids[0], frames: 4 })).pictures[0],
      );
      const cell = (n) => at(Math.floor(width / 2) * (n % 2) + 40, Math.floor(height / 2) * (n >> 1) + 30);
      expect(
        [0, 1, 2, 3].map((n) =>
          cell(n)
            .map((value) => Math.round(value / 255))
            .join(""),
        ),
      ).toEqual(["100", "010", "001", "111"]);
    },
    SLOW,
  );

  test(
    "an uploaded sound and picture come back as they went",
    async () => {
      const { ask, put } = await start();
      const graph = {
        1: node("LoadAudio", { audio: "none.wav" }),
        2: node("SaveAudio", { audio: ["1", 0], filename_prefix: "easel/sound" }),
        3: node("LoadImage", { image: "none.png" }),
        4: node("SaveImage", { images: ["3", 0], filename_prefix: "easel/still" }),
      };
      const overrides = {
        audio: put("voice.wav", wav(1.5)),
        image: put(
          "кот #1 (new).png",
          png(64, 64, (x) => [x < 32 ? 255 : 0, 0, 0]),
        ),
      };
      const { ids, text } = await ask("workflow_run", { workflow_ref: put("both.json", graph), overrides });
      expect(
        (await ask("show_output", { prompt_id: ids[0], filename: /sound\w+\.flac/.exec(text)[0] })).text,
      ).toContain("1.5 s long");
      const { at, width } = await pixelsOf(
        (await ask("show_output", { prompt_id: ids[0], crop: [16, 0, 32, 32] })).pictures[0],
      );
      expect([isNear(at(width / 8, 4), [255, 0, 0]), isNear(at((width * 7) / 8, 4), [0, 0, 0])]).toEqual([true, true]);
    },
    SLOW,
  );
});
