// A picture's EXIF data, which holds its orientation, ComfyUI's texts and A1111's parameters.
import { contentOf, pngChunks, webpChunks } from "./chunks.ts";
import { bufferSource, type Source } from "./source.ts";

interface Entry {
  tag: number;
  /** Its twelve bytes, in place. */
  bytes: Buffer;
  short(): number;
  /** A value that is too long to be in the entry itself. */
  value(): Buffer;
}

const ORIENTATION = 0x112;
const SUB_DIRECTORY = 0x8769;
export const USER_COMMENT = 0x9286;
const JPEG_HEAD = 256_000;

function exifOf(source: Source): Buffer | undefined {
  const first = source.read(0, 1)[0];
  if (first === 0xff) {
    const head = source.read(0, JPEG_HEAD);
    const at = head.indexOf("Exif\0\0");
    return at < 0 ? undefined : head.subarray(at);
  }
  const chunks = first === 0x89 ? pngChunks(source) : first === 0x52 ? webpChunks(source) : undefined;
  const chunk = chunks?.find(({ type }) => type.toUpperCase() === "EXIF");
  return chunk && contentOf(source, chunk);
}

export function* exifEntries(source: Source): Generator<Entry> {
  const content = exifOf(source);
  if (!content) return;
  const exif = content.subarray(content.toString("latin1", 0, 4) === "Exif" ? 6 : 0);
  const read = exif.toString("latin1", 0, 2) === "II" ? exif.readUIntLE.bind(exif) : exif.readUIntBE.bind(exif);
  const directories = [read(4, 4)];
  for (const directory of directories) {
    for (let index = 0; index < read(directory, 2); index++) {
      const at = directory + 2 + index * 12;
      if (read(at, 2) === SUB_DIRECTORY) directories[1] ??= read(at + 8, 4);
      yield {
        tag: read(at, 2),
        bytes: exif.subarray(at, at + 12),
        short: () => read(at + 8, 2),
        value: () => exif.subarray(read(at + 8, 4), read(at + 8, 4) + read(at + 4, 4)),
      };
    }
  }
}

/** Its first eight bytes name the character set. Writers disagree on `UNICODE`'s byte order, which its zeros show. */
export function decodeComment(value: Buffer): string {
  const text = value.subarray(8);
  const zerosAt = (parity: number): number => text.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const isWide = value.toString("latin1", 0, 7) === "UNICODE";
  const encoding = isWide ? (zerosAt(0) > zerosAt(1) ? "utf-16be" : "utf-16le") : "utf-8";
  return new TextDecoder(encoding as "utf-8").decode(text).replaceAll("\0", "");
}

const orientationEntry = (bytes: Uint8Array): Entry | undefined =>
  exifEntries(bufferSource(bytes)).find(({ tag }) => tag === ORIENTATION);

/** From 1, upright, to 8. Viewers ignore damaged EXIF data, and so does this. */
export function orientationOf(bytes: Uint8Array): number {
  try {
    const value = orientationEntry(bytes)?.short() ?? 1;
    return value >= 1 && value <= 8 ? value : 1;
  } catch {
    return 1;
  }
}

export const isMirrored = (bytes: Uint8Array): boolean => [2, 4, 5, 7].includes(orientationOf(bytes));

export function withoutOrientation(webp: Uint8Array): Uint8Array {
  const copy = new Uint8Array(webp);
  orientationEntry(copy)?.bytes.fill(0, 0, 2);
  return copy;
}
