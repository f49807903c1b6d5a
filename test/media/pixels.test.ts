import { expect, test } from "bun:test";
import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { readRows } from "../../src/media/pixels.ts";
import { preview } from "../../src/media/preview.ts";
import { isNear, join, pixelsOf, png, pngChunk, riffChunk, uint32 } from "../support/pictures.ts";

/** Colour type, samples in a pixel, and bits in a sample. */
const KINDS = [
  [0, 1, 1],
  [0, 1, 4],
  [0, 1, 8],
  [2, 3, 8],
  [2, 3, 16],
  [3, 1, 2],
  [3, 1, 8],
  [4, 2, 8],
  [6, 4, 8],
  [6, 4, 16],
];

test("rows of any kind of PNG, under any filters, are those that the runtime decodes", async () => {
  const noise = fc.uint8Array({ minLength: 768, maxLength: 768 });
  const property = fc.asyncProperty(
    fc.constantFrom(...KINDS),
    noise,
    fc.nat(8),
    async ([type, samples, depth], bytes, x) => {
      const stride = Math.ceil((11 * samples * depth) / 8);
      const rows = [0, 1, 2, 3, 4, 5].map((y) => join([bytes[y] % 5], bytes.subarray(y * stride, (y + 1) * stride)));
      const packed = deflateSync(join(...rows));
      const file = join(
        [0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10],
        pngChunk("IHDR", uint32(11), uint32(6), [depth, type, 0, 0, 0]),
        type === 3 ? pngChunk("PLTE", bytes.subarray(0, 3 * 2 ** depth)) : [],
        pngChunk("IDAT", packed.subarray(0, 5)),
        pngChunk("IDAT", packed.subarray(5)),
        pngChunk("IEND"),
      );
      const { at } = await pixelsOf(file);
      const read = [];
      await readRows(file, { x, y: 2, width: 2, height: 3 }, (rgba) => read.push([...rgba.subarray(4, 7)]));
      expect(read).toEqual([2, 3, 4].map((y) => at(x + 1, y)));
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 150 });
});

test("a crop of a large picture shows the place that was asked for", async () => {
  const [red, blue] = [
    [255, 0, 0],
    [0, 0, 255],
  ];
  const file = png(2600, 2000, (x, y) => (x >= 2000 && y >= 1504 ? red : blue));
  for (const bytes of [file, await new Bun.Image(file).jpeg().bytes()]) {
    for (const reach of [48, 480]) {
      const crop = { x: 2000 - reach, y: 1504 - reach, width: 2 * reach, height: 2 * reach };
      const { at, width } = await pixelsOf((await preview(bytes, { maxBytes: 1e6, maxSide: 384, crop })).data);
      const near = [isNear(at(204, 204), red), isNear(at(180, 204), blue), isNear(at(204, 180), blue)];
      expect([width, ...near]).toEqual([384, true, true, true]);
    }
  }
  const cut = preview(file.subarray(0, file.length / 2), {
    maxBytes: 1e6,
    crop: { x: 0, y: 1900, width: 9, height: 9 },
  });
  await expect(cut).rejects.toThrow("damaged");
});

test("a PNG and a WebP are turned by their EXIF data as a JPEG is", async () => {
  const picture = (chunks) => png(48, 32, (x, y) => [x < 24 ? 255 : 0, y < 16 ? 255 : 0, 0], { chunks });
  const jpeg = await new Bun.Image(picture()).jpeg().buffer();
  const still = (await new Bun.Image(picture()).webp({ lossless: true }).buffer()).subarray(12);
  for (let orientation = 1; orientation <= 8; orientation++) {
    const exif = Buffer.from(`4d4d002a0000000800010112000300000001000${orientation}000000000000`, "hex");
    const [wanted, ...others] = await Array.fromAsync(
      [
        join(jpeg.subarray(0, 2), [0xff, 0xe1, 0, 0x22], "Exif\0\0", exif, jpeg.subarray(2)),
        picture([pngChunk("eXIf", exif)]),
        riffChunk("RIFF", "WEBP", riffChunk("VP8X", [8, 0, 0, 0, 47, 0, 0, 31, 0, 0]), still, riffChunk("EXIF", exif)),
      ],
      async (file) => pixelsOf((await preview(file, { maxBytes: 1e6 })).data),
    );
    for (const { width, at } of others)
      expect([width, isNear(at(5, 5), wanted.at(5, 5))]).toEqual([wanted.width, true]);
  }
});
