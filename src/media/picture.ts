// An image file made ready to draw: its first frame, where that frame sits, and whether it can be see-through.
import { Refusal } from "../base/errors.ts";
import { type Bitmap, openBitmap, type Size } from "../base/runtime/image.ts";
import { contentOf, pngChunks, webpChunks } from "./chunks.ts";
import { orientationOf } from "./exif.ts";
import { sniffMedia } from "./kind.ts";
import { bufferSource, type Source } from "./source.ts";

export interface Rect extends Size {
  x: number;
  y: number;
}

export interface Picture extends Size {
  bitmap: Bitmap;
  /** The file that the bitmap is read from. */
  bytes: Uint8Array;
  /** The part of the picture that the bitmap covers. An animation's frame leaves out transparent margins. */
  frame: Rect;
  alpha: boolean;
  animated: boolean;
}

interface Traits {
  alpha: boolean;
  animated: boolean;
  firstFrame?: { bytes: Uint8Array; x: number; y: number; canvas: Size };
}

function pngTraits(source: Source): Traits {
  const types = Array.from(pngChunks(source), (chunk) => chunk.type);
  const hasAlphaChannel = (source.read(25, 1).readUInt8(0) & 4) !== 0;
  return { alpha: hasAlphaChannel || types.includes("tRNS"), animated: types.includes("acTL") };
}

const WEBP_ALPHA_FLAG = 0x10;

/** Bun decodes no animated WebP, but a frame holds the chunks of a still one and lacks only this header. */
function stillWebp(frame: Buffer): Uint8Array {
  const header = Buffer.alloc(30);
  header.write("RIFF    WEBPVP8X");
  header.writeUInt32LE(header.length - 8 + frame.length - 16, 4);
  header.writeUInt32LE(10, 16);
  header.writeUInt8(WEBP_ALPHA_FLAG, 20);
  frame.copy(header, 24, 6, 12);
  return Buffer.concat([header, frame.subarray(16)]);
}

function webpTraits(source: Source): Traits {
  const head = source.read(0, 30);
  const type = head.toString("latin1", 12, 16);
  const alpha = type !== "VP8 " && (head.readUInt8(type === "VP8L" ? 24 : 20) & WEBP_ALPHA_FLAG) !== 0;
  const chunk = webpChunks(source).find((candidate) => candidate.type === "ANMF");
  if (!chunk) return { alpha, animated: false };
  const frame = contentOf(source, chunk);
  const canvas = { width: head.readUIntLE(24, 3) + 1, height: head.readUIntLE(27, 3) + 1 };
  const [x, y] = [frame.readUIntLE(0, 3) * 2, frame.readUIntLE(3, 3) * 2];
  return { alpha, animated: true, firstFrame: { bytes: stillWebp(frame), x, y, canvas } };
}

function gifTraits(source: Source): Traits {
  const head = source.read(0, 2048);
  const frameControl = head.indexOf("21f904", 0, "hex");
  return {
    alpha: frameControl >= 0 && (head.readUInt8(frameControl + 3) & 1) !== 0,
    animated: head.includes("NETSCAPE"),
  };
}

const opaque = (): Traits => ({ alpha: false, animated: false });

/** By the first two bytes, which spares the common case a library's loading time. */
const FORMATS: Record<string, (source: Source) => Traits> = {
  "\x89P": pngTraits,
  RI: webpTraits,
  GI: gifTraits,
  "\xff\xd8": opaque,
  BM: opaque,
};

export async function undecodable(bytes: Uint8Array): Promise<Refusal> {
  const format = (await sniffMedia(bytes))?.extension.toUpperCase();
  return new Refusal(
    "unsupported",
    `This ${format ?? "file"} cannot be shown: it is damaged, over 268 megapixels, or not a PNG, JPEG, WebP, GIF or BMP.`,
  );
}

/** As a rule it reads headers only, so drawing the bitmap can still fail on a damaged file. */
export async function openPicture(bytes: Uint8Array): Promise<Picture> {
  const source = bufferSource(bytes);
  const { alpha, animated, firstFrame } = (FORMATS[source.read(0, 2).toString("latin1")] ?? opaque)(source);
  const orientation = animated || bytes[0] === 0xff ? 1 : orientationOf(bytes);
  const still =
    firstFrame?.bytes ??
    (orientation === 1 ? bytes : await (await import("./upright.ts")).uprightPng(bytes, orientation));
  const bitmap = await openBitmap(still);
  const frame = { x: firstFrame?.x ?? 0, y: firstFrame?.y ?? 0, width: bitmap.width, height: bitmap.height };
  const { width, height } = firstFrame?.canvas ?? bitmap;
  return {
    width,
    height,
    bitmap,
    bytes: still,
    frame,
    animated,
    alpha: alpha || frame.width < width || frame.height < height,
  };
}

/** The largest size of the same shape within `maxSide`. Never larger than it was. */
export function shrunk({ width, height }: Size, maxSide: number): Size {
  const scale = Math.min(1, maxSide / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
