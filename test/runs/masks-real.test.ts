// Painting on a real ComfyUI with an SD 1.5 checkpoint, judged by the saved pixels.
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { easel } from "../support/easel.ts";
import { describeReal, REAL_URL } from "../support/needs.ts";
import { isNear, pixelsOf, png } from "../support/pictures.ts";
import { node, saved } from "./setup.ts";

const SLOW = 600_000;
const colourAt = (x, y) => [(x * 7 + y) % 256, (y * 5) % 256, (x * y) % 256];

async function start() {
  const { call, workspace } = await easel(REAL_URL);
  function put(name, content) {
    writeFileSync(join(workspace, name), content instanceof Uint8Array ? content : JSON.stringify(content));
    return name;
  }
  async function run(workflow_ref, overrides) {
    const { text } = await call("workflow_run", { workflow_ref, overrides, timeout: 500 });
    expect(text).toStartWith("Done");
    return readFileSync(join(/^Saved in (.+)/m.exec(text)[1], /^- "(.+?)"/m.exec(text)[1]));
  }
  return { put, run };
}

describeReal("painting", () => {
  for (const [task, overrides, size, offset, isPainted] of [
    ["inpaint", { mask: { box: [20, 10, 50, 40] } }, [151, 103], 0, (x, y) => x >= 20 && x < 70 && y >= 10 && y < 50],
    ["outpaint", { left: 40, top: 0, right: 0, bottom: 0 }, [191, 103], 40, (x) => x < 40],
  ]) {
    test(
      `auto:${task} changes the mask's pixels and no other`,
      async () => {
        const { put, run } = await start();
        const image = put("room.png", png(151, 103, colourAt));
        const { width, height, at } = await pixelsOf(
          await run(`auto:${task}`, { image, steps: 1, megapixels: 0.01, ...overrides }),
        );
        expect([width, height]).toEqual(size);
        const places = Array.from({ length: width * height }, (_, n) => [n % width, Math.floor(n / width)]);
        const isNew = (x, y) => `${at(x, y)}` !== `${x < offset ? [127, 127, 127] : colourAt(x - offset, y)}`;
        expect(places.filter(([x, y]) => isNew(x, y) && !isPainted(x, y))).toEqual([]);
        expect(places.filter(([x, y]) => !isNew(x, y) && isPainted(x, y)).length).toBeLessThan(20);
      },
      SLOW,
    );
  }

  test(
    "a video is its last frame where a picture is wanted",
    async () => {
      const { put, run } = await start();
      const still = (color, batch_size) => node("EmptyImage", { width: 96, height: 64, batch_size, color });
      const video = await run(
        put("video.json", {
          1: still(0xff0000, 8),
          2: still(0xff, 1),
          3: node("ImageBatch", { image1: ["1", 0], image2: ["2", 0] }),
          4: node("CreateVideo", { images: ["3", 0], fps: 8 }),
          5: node("SaveVideo", { video: ["4", 0], filename_prefix: "clip", format: "auto", "format.codec": "auto" }),
        }),
      );
      const copy = put("copy.json", { 1: node("LoadImage", { image: "none.png" }), 2: saved("1") });
      for (const image of ["run:last", put("clip.mp4", video)]) {
        expect(isNear((await pixelsOf(await run(copy, { image }))).at(9, 9), [0, 0, 255])).toBe(true);
      }
    },
    SLOW,
  );
});
