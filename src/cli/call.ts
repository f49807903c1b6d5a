import { text } from "node:stream/consumers";
import { messageOf, Refusal } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { withServices } from "./services.ts";
import { callAndPrint } from "./terminal.ts";

export async function call(tool: string, given: string | undefined, options: { json?: boolean }): Promise<void> {
  const args = argumentsOf(given === "-" ? await text(process.stdin) : (given ?? "{}"));
  await withServices((services) => callAndPrint(tool, args, options, services));
}

function argumentsOf(json: string): JsonObject {
  const fix = `Give one JSON object, such as '{"query": "upscale"}', or - to read it from standard input.`;
  let args: unknown;
  try {
    args = parseJson(json);
  } catch (error) {
    throw new Refusal("invalid_argument", `The arguments are not JSON (${messageOf(error)}). ${fix}`);
  }
  if (!isObject(args)) throw new Refusal("invalid_argument", fix);
  return args;
}
