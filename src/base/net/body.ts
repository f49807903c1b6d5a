// Reading a response's body within a size limit.
import { Refusal } from "../errors.ts";
import { formatBytes } from "../text.ts";

const SMALL_BYTES = 100_000;

/** Setting up a stream for it would take longer than reading it. */
export function isSmall({ headers }: Response): boolean {
  return !headers.has("content-encoding") && Number(headers.get("content-length") ?? Infinity) <= SMALL_BYTES;
}

/** Gives up as soon as the body is known to pass `maxBytes`. `what` begins the refusal's sentence. */
export async function* chunksOf(response: Response, maxBytes: number, what: string): AsyncIterable<Uint8Array> {
  const tooLarge = (): Refusal =>
    new Refusal("limit_exceeded", `${what} is larger than the limit of ${formatBytes(maxBytes)}.`);
  if (Number(response.headers.get("content-length")) > maxBytes) {
    await response.body?.cancel();
    throw tooLarge();
  }
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    yield chunk;
  }
}

export async function readBytes(response: Response, maxBytes: number, what: string): Promise<Uint8Array> {
  if (isSmall(response) && maxBytes >= SMALL_BYTES) return response.bytes();
  return Buffer.concat(await Array.fromAsync(chunksOf(response, maxBytes, what)));
}

export async function readText(response: Response, maxBytes: number, what: string): Promise<string> {
  return new TextDecoder().decode(await readBytes(response, maxBytes, what));
}
