// Reading a person's text file, perhaps in order to write it back with one part changed.
import { readFile } from "node:fs/promises";
import { decodeText } from "./decode.ts";
import { ifPresent } from "./files.ts";

/** Undefined if there is no file. */
export async function readTextFile(file: string): Promise<string | undefined> {
  const bytes = await ifPresent(readFile(file));
  return bytes && decodeText(bytes, file);
}

/** Undefined if there is no file. What is written back is UTF-8, so only a UTF-8 byte-order mark is kept. */
export async function readForEditing(file: string): Promise<string | undefined> {
  const bytes = await ifPresent(readFile(file));
  return bytes && (bytes.subarray(0, 3).equals(Buffer.from("\uFEFF")) ? "\uFEFF" : "") + decodeText(bytes, file);
}

export function splitBom(text: string): [bom: string, rest: string] {
  return text.startsWith("\uFEFF") ? ["\uFEFF", text.slice(1)] : ["", text];
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}
