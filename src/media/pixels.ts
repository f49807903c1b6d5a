// A picture's pixels, a row at a time. The runtimes' codecs give no pixels and decode only whole pictures, which for
// a large one takes several times the memory that a crop or a preview needs.
import { Readable } from "node:stream";
import { crc32, createInflate, deflateSync } from "node:zlib";
import type { Size } from "../base/runtime/image.ts";
import { release } from "../base/runtime/memory.ts";
import { contentOf, pngChunks } from "./chunks.ts";
import type { Picture, Rect } from "./picture.ts";
import { bufferSource } from "./source.ts";

/** Samples in a pixel by PNG colour type: grey, RGB, palette, grey with alpha, RGBA. */
const SAMPLES: Record<number, number> = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 };
const PALETTE = 3;

/** A PNG whose rows can be read in order: not interlaced, and with no colour that stands for transparency. */
export function isStreamable(bytes: Uint8Array): boolean {
  if (bytes[0] !== 0x89 || bytes[28] !== 0) return false;
  return bytes[25] === PALETTE || !pngChunks(bufferSource(bytes)).some(({ type }) => type === "tRNS");
}

/** Undoes a row's filter up to `end`. Both rows start with `step` zero bytes, which stand for the pixel to the left. */
function unfilter(filter: number, row: Uint8Array, above: Uint8Array, step: number, end: number): void {
  for (let at = step; filter && at < end; at++) {
    const left = row[at - step] as number;
    const up = above[at] as number;
    let guess = filter === 1 ? left : filter === 2 ? up : (left + up) >> 1;
    if (filter === 4) {
      const corner = above[at - step] as number;
      const toLeft = Math.abs(up - corner);
      const toUp = Math.abs(left - corner);
      const toCorner = Math.abs(left + up - 2 * corner);
      guess = toLeft <= toUp && toLeft <= toCorner ? left : toUp <= toCorner ? up : corner;
    }
    row[at] = (row[at] as number) + guess;
  }
}

/** Gives the function that turns a row's samples, from pixel `x` on, into RGBA. */
function colourReader(png: Uint8Array): (row: Uint8Array, x: number, rgba: Uint8Array) => void {
  const source = bufferSource(png);
  const [depth = 8, type = 0] = png.subarray(24, 26);
  const samples = SAMPLES[type] ?? 1;
  const [colours, opacities] = ["PLTE", "tRNS"].map((name) => {
    const chunk = type === PALETTE ? pngChunks(source).find((each) => each.type === name) : undefined;
    return chunk && contentOf(source, chunk);
  });
  const [size, most] = [depth >> 3, (1 << Math.min(depth, 8)) - 1];
  const next = samples > 2 ? size : 0;
  return (row, x, rgba) => {
    for (let to = 0, bit = x * samples * depth; to < rgba.length; to += 4, bit += samples * depth) {
      const at = bit >> 3;
      const first = size ? (row[at] as number) : ((row[at] as number) >> (8 - depth - (bit & 7))) & most;
      if (colours) {
        for (let channel = 0; channel < 3; channel++) rgba[to + channel] = colours[first * 3 + channel] ?? 0;
        rgba[to + 3] = opacities?.[first] ?? 255;
        continue;
      }
      const red = size ? first : (first * 255) / most;
      rgba[to] = red;
      rgba[to + 1] = next ? (row[at + next] as number) : red;
      rgba[to + 2] = next ? (row[at + 2 * next] as number) : red;
      rgba[to + 3] = samples & 1 ? 255 : (row[at + (samples - 1) * size] as number);
    }
  };
}

/** Each row of `part` of a streamable PNG as RGBA, in one buffer that is written over. */
export async function readRows(png: Uint8Array, part: Rect, use: (rgba: Uint8Array, y: number) => void): Promise<void> {
  const source = bufferSource(png);
  const bits = (png[24] as number) * (SAMPLES[png[25] as number] ?? 1);
  const step = Math.ceil(bits / 8);
  const stride = Math.ceil((source.read(16, 4).readUInt32BE() * bits) / 8);
  const end = step + Math.ceil(((part.x + part.width) * bits) / 8);
  const toRgba = colourReader(png);
  const rgba = new Uint8Array(part.width * 4);
  const packed = pngChunks(source).flatMap((chunk) => (chunk.type === "IDAT" ? [contentOf(source, chunk)] : []));
  let [row, above] = [new Uint8Array(step + stride), new Uint8Array(step + stride)];
  let [y, filter, filled] = [0, 0, -1];
  for await (const piece of Readable.from([...packed]).pipe(createInflate({ chunkSize: 1 << 18 }))) {
    for (let at = 0; at < piece.length; ) {
      if (filled < 0) [filter, filled] = [piece[at++], 0];
      const taken = piece.subarray(at, at + stride - filled);
      row.set(taken, step + filled);
      at += taken.length;
      filled += taken.length;
      if (filled < stride) break;
      unfilter(filter, row, above, step, end);
      if (y >= part.y) {
        toRgba(row.subarray(step), part.x, rgba);
        use(rgba, y - part.y);
      }
      if (++y === part.y + part.height) return;
      [row, above, filled] = [above, row, -1];
    }
  }
  throw new RangeError("The PNG ends before its last row.");
}

/** The picture's bitmap at this size, as a PNG that `readRows` takes. */
export async function streamablePng(
  { bytes, bitmap }: Pick<Picture, "bytes" | "bitmap">,
  size: Size,
): Promise<Uint8Array> {
  const isSame = size.width === bitmap.width && size.height === bitmap.height;
  return isSame && isStreamable(bytes) ? bytes : bitmap.png(size, true);
}

function chunk(type: string, content: Uint8Array): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), content, Buffer.alloc(4)]);
  whole.writeUInt32BE(content.length);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

/** From one byte a pixel (grey), three (RGB) or four (RGBA). */
export function toPng(pixels: Uint8Array, { width, height }: Size, level = 1): Uint8Array {
  const stride = pixels.length / height;
  const rows = Buffer.alloc((stride + 1) * height);
  for (let y = 0; y < height; y++) rows.set(pixels.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, [0, 0, 4, 2, 6][stride / width] ?? 0, 0, 0, 0]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  const packed = deflateSync(rows, { level });
  release(rows);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", header),
    chunk("IDAT", packed),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
