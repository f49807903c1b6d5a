import { text } from "node:stream/consumers";
import { shapedIn } from "../base/credentials.ts";
import { messageOf, Refusal } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { MASK } from "../base/secrets.ts";
import { quote } from "../base/text.ts";
import { withServices } from "./services.ts";
import { callAndPrint } from "./terminal.ts";

/** Pairs come first, since cmd.exe and Windows PowerShell take the quotes out of JSON. */
const FORMS =
  "Give name=value pairs, such as query=upscale limit=5, or one JSON object, or - to read one from standard input.";

export async function call(tool: string, given: string[], options: { json?: boolean }): Promise<void> {
  const args = given.join() === "-" ? fromJson(await text(process.stdin)) : argumentsOf(given);
  await withServices((services) => callAndPrint(tool, args, options, services));
}

function argumentsOf(given: string[]): JsonObject {
  const isPairs = given.length === 0 || /^[\w-]+[.=]/.test(given[0] as string);
  return isPairs ? fromPairs(given) : fromJson(given.join(" "));
}

function fromJson(json: string): JsonObject {
  let args: unknown;
  try {
    args = parseJson(json);
  } catch (error) {
    throw new Refusal("invalid_argument", `The arguments are not JSON (${messageOf(error)}). ${FORMS}`);
  }
  if (!isObject(args)) throw new Refusal("invalid_argument", FORMS);
  return args;
}

/**
 * A name that is repeated makes a list, and `name.key=value` an object; the key may hold dots of its own.
 * Values stay text, which each tool reads as the type that it wants.
 */
function fromPairs(pairs: string[]): JsonObject {
  const parsed = pairs.map((pair) => {
    const [, name, key, value = ""] = /^([\w-]+)(?:\.([^=]+))?=(.*)$/s.exec(pair) ?? [];
    if (name) return { name, key, value };
    throw new Refusal(
      "invalid_argument",
      `${shapedIn(pair).length ? MASK : quote(pair)} is not name=value. Put double quotes around a value with spaces.`,
    );
  });
  const entries = Array.from(
    Map.groupBy(parsed, ({ name }) => name),
    ([name, items]) => {
      const values = items.map(({ value }) => value);
      if (items.every(({ key }) => !key)) return [name, values.length === 1 ? values[0] : values];
      if (new Set(items.flatMap(({ key }) => key ?? [])).size < items.length)
        throw new Refusal("invalid_argument", `A value of ${name} is given twice. Keep one.`);
      return [name, Object.fromEntries(items.map(({ key, value }) => [key, value]))];
    },
  );
  return Object.fromEntries(entries);
}
