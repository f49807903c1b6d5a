import { createHash, type Hash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";

const BLOCK_BYTES = 2 ** 21;

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** The SHA-256 of what is in an open file, left open for more bytes. */
export async function hashSoFar(file: FileHandle, signal?: AbortSignal): Promise<{ hash: Hash; size: number }> {
  const [hash, block] = [createHash("sha256"), Buffer.allocUnsafe(BLOCK_BYTES)];
  for (let size = 0; ; signal?.throwIfAborted()) {
    const { bytesRead } = await file.read(block, 0, BLOCK_BYTES, size);
    if (bytesRead === 0) return { hash, size };
    hash.update(block.subarray(0, bytesRead));
    size += bytesRead;
  }
}

export async function hashOfFile(path: string, signal?: AbortSignal): Promise<string> {
  await using file = await open(path);
  return (await hashSoFar(file, signal)).hash.digest("hex");
}

export function hashIfReadable(path: string): Promise<string | undefined> {
  return hashOfFile(path).catch(() => undefined);
}
