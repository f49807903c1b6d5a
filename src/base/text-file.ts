// Reading a person's text file in order to write it back with one part changed.
import { readFile } from "node:fs/promises";
import { codeOf, Refusal } from "./errors.ts";

export class NotUtf8 extends Refusal {}

/** Undefined if there is no file. A BOM is kept, and bytes that would not survive being written back are refused. */
export async function readForEditing(file: string): Promise<string | undefined> {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readFile(file));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error instanceof TypeError
      ? new NotUtf8("invalid_file", `${file} is not UTF-8. Save it as UTF-8 and try again.`)
      : error;
  }
}

export function splitBom(text: string): [bom: string, rest: string] {
  return text.startsWith("\uFEFF") ? ["\uFEFF", text.slice(1)] : ["", text];
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}
