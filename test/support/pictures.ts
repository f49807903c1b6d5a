// Making image files, and reading pixels back, without any of the code under test.
import { crc32, deflateSync, inflateSync } from "node:zlib";

export function uint32(value, order = "BE") {
  const bytes = Buffer.alloc(4);
  bytes[`writeUInt32${order}`](value);
  return bytes;
}

export const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function pngChunk(type, ...content) {
  const body = join(type, ...content);
  return join(uint32(body.length - 4), body, uint32(crc32(body)));
}

/** `colourAt` gives [r, g, b] or [r, g, b, a]. `chunks` go after the image data. */
export function png(width, height, colourAt, { depth = 8, chunks = [] } = {}) {
  const channels = colourAt(0, 0).length;
  const rows = Buffer.alloc(height * (1 + (width * channels * depth) / 8));
  for (let y = 0, at = 1; y < height; y++, at++) {
    for (let x = 0; x < width; x++) {
      for (const value of colourAt(x, y)) for (let bits = 0; bits < depth; bits += 8) rows[at++] = value;
    }
  }
  return join(
    [0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10],
    pngChunk("IHDR", uint32(width), uint32(height), [depth, channels === 4 ? 6 : 2, 0, 0, 0]),
    pngChunk("IDAT", deflateSync(rows, { level: 1 })),
    ...chunks,
    pngChunk("IEND"),
  );
}

export function riffChunk(type, ...content) {
  const body = join(...content);
  return join(type, uint32(body.length, "LE"), body, Buffer.alloc(body.length % 2));
}

export function wav(seconds) {
  const format = join([1, 0, 1, 0], uint32(8000, "LE"), uint32(16000, "LE"), [2, 0, 16, 0]);
  return riffChunk("RIFF", "WAVE", riffChunk("fmt ", format), riffChunk("data", Buffer.alloc(seconds * 16000)));
}

/** `{width, height, at(x, y)}`, where `at` gives [r, g, b]. */
export async function pixelsOf(image) {
  const file = await new Bun.Image(image).png({ compressionLevel: 0 }).buffer();
  const [width, height] = [file.readUInt32BE(16), file.readUInt32BE(20)];
  const parts = [];
  for (let at = 8; at < file.length; at += file.readUInt32BE(at) + 12) {
    if (file.toString("latin1", at + 4, at + 8) === "IDAT")
      parts.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
  }
  const rows = inflateSync(Buffer.concat(parts));
  const stride = rows.length / height;
  const channels = (stride - 1) / width;
  const at = (x, y) => [0, 1, 2].map((channel) => rows[y * stride + 1 + x * channels + channel]);
  return { width, height, at };
}

/** Equal but for JPEG's loss. */
export const isNear = (colour, wanted) => colour.every((value, index) => Math.abs(value - wanted[index]) < 16);
