import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Refusal } from "../../src/base/errors.ts";
import { preview } from "../../src/media/preview.ts";
import { isNear, join, pixelsOf, png, riffChunk } from "../support/pictures.ts";

const RED = [220, 20, 20];
const BLUE = [20, 20, 220];
const maxBytes = 200_000;

function noise(side) {
  let state = 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state & 255;
  };
  return png(side, side, () => [next(), next(), next()]);
}

test("a large image is scaled down, and its own size is reported", async () => {
  const shown = await preview(
    png(2000, 500, (x) => (x < 1000 ? RED : BLUE)),
    { maxBytes },
  );
  const pixels = await pixelsOf(shown.data);
  expect([shown.width, shown.height, pixels.width, pixels.height]).toEqual([2000, 500, 1024, 256]);
  expect(isNear(pixels.at(10, 10), RED) && isNear(pixels.at(1000, 10), BLUE)).toBe(true);
  expect(shown.note).toBeUndefined();
});

test("noise fits any budget and still decodes", async () => {
  const image = noise(512);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1_000, max: 250_000 }), async (budget) => {
      const shown = await preview(image, { maxBytes: budget });
      expect(shown.data.length).toBeLessThanOrEqual(budget);
      expect(await new Bun.Image(shown.data).metadata()).toMatchObject(shown.shown);
    }),
    { numRuns: 15 },
  );
  await expect(preview(image, { maxBytes: 50 })).rejects.toThrow("no room");
});

test("what is transparent shows as grey checks, never as its hidden colour", async () => {
  const shown = await preview(
    png(64, 64, (x) => (x < 32 ? [...RED, 255] : [...BLUE, 0])),
    { maxBytes },
  );
  const pixels = await pixelsOf(shown.data);
  expect(isNear(pixels.at(4, 4), RED)).toBe(true);
  expect(isNear(pixels.at(52, 4), [136, 136, 136]) && isNear(pixels.at(60, 4), [187, 187, 187])).toBe(true);
});

test("16 bits a channel", async () => {
  const shown = await preview(
    png(32, 32, () => RED, { depth: 16 }),
    { maxBytes },
  );
  expect(isNear((await pixelsOf(shown.data)).at(5, 5), RED)).toBe(true);
});

test("a small crop is enlarged by a whole factor, and is cut at the edge", async () => {
  const image = png(1500, 1200, (x, y) => (x >= 1400 && y >= 1100 ? RED : BLUE));
  const pixels = await pixelsOf(
    (await preview(image, { maxBytes, crop: { x: 1368, y: 1068, width: 500, height: 64 } })).data,
  );
  expect([pixels.width, pixels.height]).toEqual([660, 320]);
  expect(
    isNear(pixels.at(175, 175), RED) && isNear(pixels.at(140, 175), BLUE) && isNear(pixels.at(175, 140), BLUE),
  ).toBe(true);
  await expect(preview(image, { maxBytes, crop: { x: 1500, y: 0, width: 9, height: 9 } })).rejects.toThrow("1500x1200");
});

test("an animated WebP shows its first frame, where it sits on the canvas", async () => {
  const uint24 = (value) => [value & 255, value >> 8, 0];
  const frame = async (colour) => {
    const still = await new Bun.Image(png(32, 32, () => colour)).webp({ lossless: true }).bytes();
    return riffChunk("ANMF", ...[16, 8, 31, 31, 100].map(uint24), [0], still.subarray(12));
  };
  const header = join(riffChunk("VP8X", [0x12, 0, 0, 0], uint24(63), uint24(63)), riffChunk("ANIM", Buffer.alloc(6)));
  const shown = await preview(riffChunk("RIFF", "WEBP", header, await frame(RED), await frame(BLUE)), { maxBytes });
  const pixels = await pixelsOf(shown.data);
  expect([shown.width, shown.height]).toEqual([64, 64]);
  expect(isNear(pixels.at(48, 32), RED) && !isNear(pixels.at(16, 32), RED)).toBe(true);
  expect(shown.note).toContain("first frame");
});

test("a cut-off image, a web page and an empty file are refused", async () => {
  for (const bytes of [noise(64).subarray(0, 900), Buffer.from("<html>"), Buffer.alloc(0)]) {
    await expect(preview(bytes, { maxBytes })).rejects.toBeInstanceOf(Refusal);
  }
});
