// Random access to a file or a buffer, so that a container can be walked without reading its pictures and sound.

import { readSync } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { formatBytes } from "../base/text.ts";

export interface Source {
  size: number;
  /** Shorter than asked at the end of the file. */
  read(start: number, length: number): Buffer;
}

export function bufferSource(bytes: Uint8Array): Source {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return { size: buffer.length, read: (start, length) => buffer.subarray(start, start + length) };
}

export function metadataTooLarge(): Refusal {
  return new Refusal(
    "limit_exceeded",
    `Its metadata is larger than the limit of ${formatBytes(LIMITS.workflowBytes)}.`,
  );
}

export function fileSource(file: Pick<FileHandle, "fd">, size: number): Source {
  function read(start: number, length: number): Buffer {
    const available = Math.min(length, size - start);
    if (available <= 0) return Buffer.alloc(0);
    if (available > LIMITS.workflowBytes) throw metadataTooLarge();
    const buffer = Buffer.allocUnsafe(available);
    return buffer.subarray(0, readSync(file.fd, buffer, 0, available, start));
  }
  return { size, read };
}
