// Our own copy of what a ComfyUI that we started has printed. The server itself keeps only its last 300 writes.
import { open } from "node:fs/promises";
import { ifPresent } from "../../../base/files.ts";
import { ifFound } from "../../../services/comfy/http.ts";
import type { Context } from "../../../services/context.ts";
import { logFile, ownProcess } from "./record.ts";

/** Read from each end of a long log: the start has the import errors, the end has the news. */
const END_BYTES = 1_000_000;

/** Undefined if we never started one at this address. */
export async function ownLog(context: Context): Promise<{ text: string; running: boolean } | undefined> {
  const file = await ifPresent(open(logFile(context)));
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

/** The server's own record, each write with its time. Undefined where it shares none. */
export async function serverEntries({ comfy }: Context): Promise<{ t: string; m: string }[] | undefined> {
  const request = comfy.http.json<{ entries: { t: string; m: string }[] }>("/internal/logs/raw", { timeoutMs: 5000 });
  return (await ifFound(request))?.entries;
}
