import { concat, u16, u32 } from "./bytes.ts";

const BLOCK = 32768;
const MAX_SECONDS = 600;

function crc(bytes: number[], polynomial: number, bits: number): number {
  let sum = 0;
  for (const byte of bytes) {
    sum ^= byte << (bits - 8);
    for (let bit = 0; bit < 8; bit++) sum = ((sum << 1) ^ (sum >> (bits - 1) ? polynomial : 0)) & (2 ** bits - 1);
  }
  return sum;
}

/** One mono 16-bit block whose samples are all zero. Its number is written as UTF-8 would write that code point. */
function silence(index: number, samples: number, rate: number): number[] {
  // Chromium plays no block that leaves its rate to the stream's header. A high one is given in tens.
  const [code, written] = rate < 65536 ? [0x7d, rate] : [0x7e, rate / 10];
  const header = [0xff, 0xf8, code, 0x08, ...Buffer.from(String.fromCodePoint(index)), ...u16(samples - 1, written)];
  const frame = [...header, crc(header, 0x07, 8), 0, 0, 0];
  return [...frame, ...u16(crc(frame, 0x8005, 16))];
}

function counted(text: string): Buffer {
  return concat(u32(Buffer.byteLength(text)).reverse(), text);
}

/** Silence, with the tags as Vorbis comments. */
export function encodeFlac(seconds: number, rate: number, tags: Record<string, string>): Buffer {
  const samples = Math.ceil(Math.min(seconds, MAX_SECONDS) * rate);
  const stream = concat(u16(BLOCK, BLOCK, 0, 0, 0), u32((rate << 12) | (15 << 4), samples), new Uint8Array(16));
  const entries = Object.entries(tags).map(([key, text]) => counted(`${key}=${text}`));
  const comments = concat(counted("mock"), u32(entries.length).reverse(), ...entries);
  const blocks = Array.from({ length: Math.ceil(samples / BLOCK) }, (_, index) =>
    silence(index, Math.min(BLOCK, samples - index * BLOCK), rate),
  );
  return concat("fLaC", u32(stream.length), stream, u32((0x84 << 24) | comments.length), comments, blocks.flat());
}
