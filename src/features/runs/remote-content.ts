// An output that has no copy here, as the content of an upload. A video passes through without being held in memory.
import { Refusal } from "../../base/errors.ts";
import type { Content } from "../../base/runtime/file-content.ts";
import { quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Output } from "../../services/store/run.ts";
import { originalOf } from "./collect.ts";

/** Holding this much is cheaper than asking for it again. */
const HELD_UP_TO = 8_000_000;

/** An upload states its size first. A proxy that compresses or chunks does not, and then the bytes are counted. */
async function sizeOf({ headers, body }: Response): Promise<number> {
  let size = headers.has("content-encoding") ? 0 : Number(headers.get("content-length"));
  if (size) await body?.cancel();
  else for await (const chunk of body ?? []) size += chunk.length;
  return size;
}

export async function contentOnServer(output: Output, context: Context): Promise<Content> {
  const name = quote(output.filename);
  async function request(): Promise<Response> {
    const response = await originalOf(output, context);
    if (response) return response;
    throw new Refusal("not_found", `${name} is no longer on the server, and no copy is saved here.`);
  }
  const first = await request();
  if (Number(first.headers.get("content-length") ?? Infinity) <= HELD_UP_TO) return first.blob();
  const size = await sizeOf(first);

  async function* stream(): AsyncIterable<Uint8Array> {
    let read = 0;
    for await (const chunk of (await request()).body ?? []) {
      read += chunk.length;
      if (read > size) break;
      yield chunk;
    }
    if (read !== size) throw new Refusal("conflict", `${name} has changed on the server. Try again.`);
  }
  async function bytes(start = 0, end = Infinity): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    let read = 0;
    for await (const chunk of stream()) {
      chunks.push(chunk);
      read += chunk.length;
      if (read >= end) break;
    }
    return Buffer.concat(chunks).subarray(start, end);
  }
  const type = first.headers.get("content-type") ?? "";
  return { size, type, stream, bytes, slice: (start, end) => ({ bytes: () => bytes(start, end) }) };
}
