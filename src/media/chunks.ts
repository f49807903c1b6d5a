// PNG, WebP, MP4 and Matroska are all runs of typed, sized chunks. They differ only in the header.
import type { Source } from "./source.ts";

/** A range of the file. For a chunk, that of its content. */
export interface Span {
  start: number;
  end: number;
}

export interface Chunk extends Span {
  type: string;
}

/** Reads one header: its own length, the content's, and that of any checksum or padding after the content. */
type Layout = (head: Buffer) => { type: string; header: number; size: number; trailer?: number };

/** Matroska's integers tell their width by their leading zeros. */
const widthOf = (firstByte: number): number => Math.clz32(firstByte) - 23;

const LAYOUTS = {
  png: (head) => ({ type: head.toString("latin1", 4, 8), header: 8, size: head.readUInt32BE(0), trailer: 4 }),
  riff(head) {
    const size = head.readUInt32LE(4);
    return { type: head.toString("latin1", 0, 4), header: 8, size, trailer: size % 2 };
  },
  mp4(head) {
    const type = head.toString("latin1", 4, 8);
    const size = head.readUInt32BE(0);
    if (size === 1) return { type, header: 16, size: Number(head.readBigUInt64BE(8)) - 16 };
    return { type, header: 8, size: size === 0 ? Infinity : size - 8 };
  },
  matroska(head) {
    const idWidth = widthOf(head.readUInt8(0));
    const width = widthOf(head.readUInt8(idWidth));
    const digits = head.subarray(idWidth + 1, idWidth + width);
    const size = digits.reduce((sum, byte) => sum * 256 + byte, head.readUInt8(idWidth) & (0xff >> width));
    return { type: head.toString("hex", 0, idWidth), header: idWidth + width, size };
  },
} satisfies Record<string, Layout>;

export type Container = keyof typeof LAYOUTS;

/** Far more than any real file has side by side. A file of zeros would otherwise be walked for minutes. */
const MAX_CHUNKS = 200_000;

/** The chunks that lie side by side in a span. One that is cut off ends where the span does. */
export function* chunksIn(source: Source, container: Container, span: Span): Generator<Chunk> {
  const layout: Layout = LAYOUTS[container];
  for (let at = span.start, count = 0; at < span.end && count < MAX_CHUNKS; count++) {
    const { type, header, size, trailer = 0 } = layout(Buffer.concat([source.read(at, 16)], 16));
    const start = at + header;
    if (size < 0 || start > span.end) return;
    yield { type, start, end: Math.min(start + size, span.end) };
    at = start + size + trailer;
  }
}

/** The chunks reached by following a path of types down from a span. */
export function* chunksAt(source: Source, container: Container, span: Span, path: string[]): Generator<Chunk> {
  for (const chunk of chunksIn(source, container, span)) {
    if (chunk.type !== path[0]) continue;
    if (path.length === 1) yield chunk;
    else yield* chunksAt(source, container, chunk, path.slice(1));
  }
}

export function contentOf(source: Source, { start, end }: Span): Buffer {
  return source.read(start, end - start);
}

export function pngChunks(source: Source): Generator<Chunk> {
  return chunksIn(source, "png", { start: 8, end: source.size });
}

export function webpChunks(source: Source): Generator<Chunk> {
  return chunksIn(source, "riff", { start: 12, end: source.size });
}
