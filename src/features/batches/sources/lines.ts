// Text files with a row on each line: prompts, or JSON Lines.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { decoderOf } from "../../../base/decode.ts";
import { messageOf, Refusal } from "../../../base/errors.ts";
import { isObject, parseJson } from "../../../base/json.ts";
import { isFence, itemOf, type Reading } from "./item.ts";

/** A file's text in pieces, with every kind of line end as `\n`. */
export async function* textOf(path: string): AsyncGenerator<string> {
  const decode = decoderOf(path);
  let endedInReturn = false;
  for await (const bytes of createReadStream(path)) {
    const text = decode(bytes, false);
    yield text.slice(Number(endedInReturn && text.startsWith("\n"))).replace(/\r\n?/g, "\n");
    endedInReturn = text.endsWith("\r");
  }
  decode(new Uint8Array());
}

async function eachLine(path: string, take: (line: string, where: string) => void): Promise<void> {
  let number = 0;
  for await (const line of createInterface({ input: Readable.from(textOf(path), { highWaterMark: 1 }) })) {
    number++;
    if (line.trim() && !isFence(line)) take(line.trim(), `line ${number}`);
  }
}

export function readPrompts(path: string, { columns, take }: Reading): Promise<void> {
  return eachLine(path, (line, where) => take(itemOf(where, [["prompt", line]], columns)));
}

export function readJsonLines(path: string, { columns, take }: Reading): Promise<void> {
  function objectIn(line: string, where: string): object {
    try {
      const value = parseJson(line);
      if (isObject(value)) return value;
      throw new Error("it is another kind of value");
    } catch (error) {
      throw new Refusal("invalid_file", `${path}, ${where}, is not one JSON object: ${messageOf(error)}.`);
    }
  }
  return eachLine(path, (line, where) => take(itemOf(where, Object.entries(objectIn(line, where)), columns)));
}
