// A playable MP4 without a codec: H.264 allows macroblocks of raw samples (I_PCM), which need no transform.
import { concat, type Part, u16, u32 } from "./bytes.ts";
import { type Picture, resize } from "./picture.ts";

const TICKS_A_SECOND = 90_000;
const IDENTITY = u32(0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000);
const BASELINE_PROFILE = [66, 0xc0, 51];

function box(type: Part, ...parts: Part[]): Buffer {
  const body = concat(type, ...parts);
  return concat(u32(body.length + 4), body);
}

/** Unsigned Exp-Golomb codes, as a string of bits. */
function golomb(...values: number[]): string {
  return values
    .map((value) => (value + 1).toString(2))
    .map((bits) => "0".repeat(bits.length - 1) + bits)
    .join("");
}

function pack(bits: string): number[] {
  return (bits.match(/.{1,8}/g) ?? []).map((byte) => Number.parseInt(byte.padEnd(8, "0"), 2));
}

/** Y, Cb and Cr as an offset and weights, and the step between their samples. None comes to zero, which would need escaping. */
const PLANES = [
  [16, 0.257, 0.504, 0.098, 1],
  [128, -0.148, -0.291, 0.439, 2],
  [128, 0.439, -0.368, -0.071, 2],
] as const;

function macroblock({ width, height, rgb }: Picture, left: number, top: number): Uint8Array {
  const samples = new Uint8Array(384);
  let to = 0;
  for (const [offset, red, green, blue, step] of PLANES) {
    for (let y = top; y < top + 16; y += step) {
      for (let x = left; x < left + 16; x += step) {
        const at = (Math.min(y, height - 1) * width + Math.min(x, width - 1)) * 3;
        samples[to++] =
          offset + red * (rgb[at] as number) + green * (rgb[at + 1] as number) + blue * (rgb[at + 2] as number);
      }
    }
  }
  return samples;
}

function keyFrame(picture: Picture, index: number): Buffer {
  const parts: Uint8Array[] = [];
  let bits = `01100101${golomb(0, 7, 0)}0000${golomb(index % 2)}00${golomb(0)}`;
  for (let top = 0; top < picture.height; top += 16) {
    for (let left = 0; left < picture.width; left += 16) {
      parts.push(Uint8Array.from(pack(bits + golomb(25))), macroblock(picture, left, top));
      bits = "";
    }
  }
  const unit = concat(Buffer.concat(parts), [0x80]);
  return concat(u32(unit.length), unit);
}

function sampleEntry(width: number, height: number): Buffer {
  const [columns, rows] = [Math.ceil(width / 16), Math.ceil(height / 16)];
  const crop = golomb(0, (columns * 16 - width) >> 1, 0, (rows * 16 - height) >> 1);
  const sequence = [
    0x67,
    ...BASELINE_PROFILE,
    ...pack(`${golomb(0, 0, 2, 0)}0${golomb(columns - 1, rows - 1)}111${crop}01`),
  ];
  const picture = [0x68, 0xce, 0x38, 0x80];
  const config = box(
    "avcC",
    [1, ...BASELINE_PROFILE, 0xff, 0xe1],
    u16(sequence.length),
    sequence,
    [1],
    u16(4),
    picture,
  );
  return box(
    "avc1",
    u32(0, 1, 0, 0, 0, 0),
    u16(width, height),
    u32(72 << 16, 72 << 16, 0),
    u16(1),
    new Uint8Array(32),
    u16(24, -1),
    config,
  );
}

function handler(kind: string): Buffer {
  return box("hdlr", u32(0, 0), kind, new Uint8Array(13));
}

function metadata(tags: Record<string, string>): Buffer {
  const keys = Object.keys(tags).map((key) => box("mdta", key));
  const values = Object.values(tags).map((text, index) => box(u32(index + 1), box("data", u32(1, 0), text)));
  return box(
    "udta",
    box("meta", u32(0), handler("mdta"), box("keys", u32(0, keys.length), ...keys), box("ilst", ...values)),
  );
}

export function encodeMp4(frames: Picture[], fps: number, tags: Record<string, string>): Buffer {
  const { width, height } = frames[0] as Picture;
  const samples = frames.map((frame, index) => keyFrame(resize(frame, width, height), index));
  const ticks = Math.round(TICKS_A_SECOND / fps);
  const duration = ticks * frames.length;
  const start = box("ftyp", "isom", u32(512), "isomavc1");
  const table = box(
    "stbl",
    box("stsd", u32(0, 1), sampleEntry(width, height)),
    box("stts", u32(0, 1, samples.length, ticks)),
    box("stsc", u32(0, 1, 1, samples.length, 1)),
    box("stsz", u32(0, 0, samples.length, ...samples.map((sample) => sample.length))),
    box("stco", u32(0, 1, start.length + 8)),
  );
  const media = box(
    "mdia",
    box("mdhd", u32(0, 0, 0, TICKS_A_SECOND, duration, 0)),
    handler("vide"),
    box("minf", box("vmhd", u32(1, 0, 0)), box("dinf", box("dref", u32(0, 1), box("url ", u32(1)))), table),
  );
  const track = box(
    "trak",
    box("tkhd", u32(3, 0, 0, 1, 0, duration, 0, 0, 0, 0), IDENTITY, u16(width, 0, height, 0)),
    media,
  );
  const header = box(
    "mvhd",
    u32(0, 0, 0, TICKS_A_SECOND, duration, 0x10000, 0x1000000, 0, 0),
    IDENTITY,
    u32(0, 0, 0, 0, 0, 0, 2),
  );
  return concat(start, box("mdat", ...samples), box("moov", header, track, metadata(tags)));
}
