import { crc32, deflateSync, inflateSync } from "node:zlib";
import { concat, type Part, u16, u32 } from "./bytes.ts";
import { type Picture, resize } from "./picture.ts";

const SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
/** Bytes a pixel by colour type: grey, RGB, grey with alpha, RGBA. */
const CHANNELS: Record<number, number> = { 0: 1, 2: 3, 4: 2, 6: 4 };

function chunk(type: string, ...parts: Part[]): Buffer {
  const body = concat(type, ...parts);
  return concat(u32(body.length - 4), body, u32(crc32(body)));
}

function compress({ width, height, rgb }: Picture): Buffer {
  const stride = width * 3;
  const rows = Buffer.alloc((stride + 1) * height);
  for (let y = 0; y < height; y++) rows.set(rgb.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  return deflateSync(rows, { level: 1 });
}

/** With `fps` the file is animated, and as in ComfyUI's its tags are `comf` chunks after the frames. */
export function encodePng(frames: Picture[], tags: Record<string, string> = {}, fps?: number): Buffer {
  const { width, height } = frames[0] as Picture;
  const header = chunk("IHDR", u32(width, height), [8, 2, 0, 0, 0]);
  const texts = Object.entries(tags).map(([key, text]) => chunk(fps ? "comf" : "tEXt", key, [0], text));
  if (!fps) return concat(SIGNATURE, header, ...texts, chunk("IDAT", compress(frames[0] as Picture)), chunk("IEND"));

  const animation = frames.flatMap((frame, index) => {
    const pixels = compress(resize(frame, width, height));
    const control = chunk("fcTL", u32(Math.max(0, 2 * index - 1), width, height, 0, 0), u16(1000 / fps, 1000), [0, 0]);
    return [control, index ? chunk("fdAT", u32(2 * index), pixels) : chunk("IDAT", pixels)];
  });
  return concat(SIGNATURE, header, chunk("acTL", u32(frames.length, 0)), ...animation, ...texts, chunk("IEND"));
}

function predict(filter: number, left: number, up: number, corner: number): number {
  if (filter < 4) return [0, left, up, (left + up) >> 1][filter] as number;
  const gap = (value: number): number => Math.abs(left + up - corner - value);
  return gap(left) <= gap(up) && gap(left) <= gap(corner) ? left : gap(up) <= gap(corner) ? up : corner;
}

/** Reads the common kind only: 8 bits, no palette, not interlaced. */
export function decodePng(file: Buffer): Picture | undefined {
  const channels = CHANNELS[file[25] ?? -1];
  if (!file.subarray(0, 8).equals(SIGNATURE) || file[24] !== 8 || !channels || file[28]) return undefined;
  const [width, height] = [file.readUInt32BE(16), file.readUInt32BE(20)];
  const parts: Buffer[] = [];
  for (let at = 8; at + 8 < file.length; at += file.readUInt32BE(at) + 12) {
    if (file.toString("latin1", at + 4, at + 8) === "IDAT")
      parts.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
  }
  const rows = inflateSync(Buffer.concat(parts));
  const stride = width * channels + 1;
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0; y < height; y++) {
    const filter = rows[y * stride] as number;
    for (let x = 1, at = y * stride + 1; filter && x < stride; x++, at++) {
      const [left, corner] = x > channels ? [rows[at - channels], rows[at - stride - channels]] : [];
      rows[at] = (rows[at] as number) + predict(filter, left ?? 0, rows[at - stride] ?? 0, corner ?? 0);
    }
    for (let to = 0; to < width * 3; to++) {
      const from = y * stride + 1 + Math.floor(to / 3) * channels + (channels > 2 ? to % 3 : 0);
      rgb[y * width * 3 + to] = rows[from] as number;
    }
  }
  return { width, height, rgb };
}
