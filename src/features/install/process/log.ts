// Our own copy of what a ComfyUI that we started has printed. The server itself keeps only its last 300 writes.
import { open } from "node:fs/promises";
import { ifPresent } from "../../../base/files.ts";
import type { Context } from "../../../services/context.ts";
import { findLog, ownProcess } from "./record.ts";

/** Read from each end of a long log: the start has the import errors, the end has the news. */
const END_BYTES = 1_000_000;

/** Undefined if we never started one at this address. */
export async function ownLog(context: Context): Promise<{ text: string; running: boolean } | undefined> {
  const path = findLog(context);
  const file = path && (await ifPresent(open(path)));
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    const part = async (position: number, length: number): Promise<string> => {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
      return buffer.toString("utf8", 0, bytesRead);
    };
    const text =
      size > 2 * END_BYTES
        ? `${await part(0, END_BYTES)}\n…\n${await part(size - END_BYTES, END_BYTES)}`
        : await part(0, size);
    return { text, running: Boolean(await ownProcess(context)) };
  } finally {
    await file.close();
  }
}
