// A file that is read only as its bytes are used. Deno's `openAsBlob` reads all of it at once, and keeps two copies.
import { createReadStream, openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";

/** The part of a `Blob` that can be had without holding its bytes. */
export interface Content {
  size: number;
  type: string;
  stream(): AsyncIterable<Uint8Array>;
  bytes(): Promise<Uint8Array>;
  slice(start: number, end: number): Pick<Content, "bytes">;
}

export async function contentOfFile(path: string): Promise<Content> {
  if (globalThis.Bun) return openAsBlob(path);
  return {
    size: (await stat(path)).size,
    type: "",
    stream: () => createReadStream(path),
    bytes: () => buffer(createReadStream(path)),
    slice: (start, end) => ({ bytes: () => buffer(createReadStream(path, { start, end: end - 1 })) }),
  };
}
