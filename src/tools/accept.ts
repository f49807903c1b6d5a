// Arguments as people and models give them. Any form that can mean only one thing is accepted here, and nowhere else,
// so that the listed schemas can stay strict and small.
import * as z from "zod";
import { Refusal } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson, splitFence } from "../base/json.ts";
import { nearest, quote } from "../base/text.ts";

/** Names that other servers use. */
const ALIASES = new Map([
  ["workflow_id", "workflow_ref"],
  ["workflow_file_path", "workflow_ref"],
]);

/** Arguments that name something, so that quotes around them were only copied along. */
const NAMING = /(^|_)(ref|id|dir|name|path|class)$|^(task|confirm|filename|folder|save_as|url|each|compare_to|server)$/;
const QUOTED = /^(?:"([^"]*)"|'([^']*)'|`([^`]*)`|“([^”]*)”)$/;
const FLAGS = new Map<string, boolean>([
  ...["true", "yes", "1"].map((word) => [word, true] as const),
  ...["false", "no", "0"].map((word) => [word, false] as const),
]);

const schemas = new WeakMap<z.ZodRawShape, z.ZodObject>();

/** `dryRun`, `dry-run` and `Dry Run` are all `dry_run`. */
const bare = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
const spelt = (given: string, names: string[]): string | undefined =>
  names.includes(given) ? given : names.find((name) => bare(name) === bare(given));

function fromJsonText(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{`]/.test(value)) return value;
  try {
    return parseJson(splitFence(value).json);
  } catch {
    return value;
  }
}

/** Models in strict mode send null for what they mean to leave out. */
const givenEntries = (value: JsonObject): [string, unknown][] =>
  Object.entries(value).filter(([, item]) => item !== null);

const isBlank = (value: unknown): boolean =>
  Array.isArray(value) ? value.every(isBlank) : isObject(value) && givenEntries(value).length === 0;

/** What `json_args` holds takes the place of the empty maps that a model in strict mode has to send. */
function entriesFor(shape: z.ZodRawShape, given: JsonObject): [string, unknown][] {
  const { json_args: text, ...others } = given;
  if (!shape.json_args) return givenEntries(given);
  if (!text) return givenEntries(others);
  const more = fromJsonText(text);
  if (!isObject(more))
    throw new Refusal("invalid_argument", "Nothing was done. json_args must be a JSON object of arguments, as text.");
  const kept = givenEntries(others).filter(([, item]) => !isBlank(item));
  const [twice] = kept.find(([key]) => Object.hasOwn(more, key)) ?? [];
  if (twice) throw new Refusal("invalid_argument", `Nothing was done. ${quote(twice)} is given twice.`);
  return [...kept, ...givenEntries(more)];
}

/** The value in the type that `schema` wants. One that does not convert is left for the schema to refuse. */
function convert(value: unknown, schema: z.core.$ZodType, name: string): unknown {
  if (schema instanceof z.ZodOptional) return convert(value, schema.unwrap(), name);
  const text = ["string", "number", "bigint"].includes(typeof value) ? String(value).trim() : undefined;
  if (schema instanceof z.ZodNumber) return text && /^[+-]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : value;
  if (schema instanceof z.ZodBoolean) return FLAGS.get(text?.toLowerCase() ?? "") ?? value;
  if (schema instanceof z.ZodEnum) return spelt(text ?? "", schema.options.map(String)) ?? value;
  if (schema instanceof z.ZodString) {
    if (text !== undefined && NAMING.test(name)) return text.replace(QUOTED, "$1$2$3$4");
    return typeof value === "string" ? value : (text ?? value);
  }
  if (schema instanceof z.ZodRecord) return fromJsonText(value);
  if (schema instanceof z.ZodArray) {
    const list = fromJsonText(value);
    return (Array.isArray(list) ? list : [list]).map((item) => convert(item, schema.element, name));
  }
  if (!(schema instanceof z.ZodObject)) return value;
  const object = fromJsonText(value);
  if (!isObject(object)) return value;
  const fields = entriesFor(schema.shape, object).map(([key, item]) => {
    const known = spelt(key, Object.keys(schema.shape));
    const isFree = known && (known === key || !Object.hasOwn(object, known));
    return isFree ? [known, convert(item, schema.shape[known], known)] : [key, item];
  });
  return Object.fromEntries(fields);
}

/** Undefined for an optional argument that was only filled in with nothing. */
function argumentOf(given: unknown, schema: z.core.$ZodType, name: string): unknown {
  const value = convert(given, schema, name);
  if (!(schema instanceof z.ZodOptional)) return value;
  if (given === "") return typeof value === "string" && schema.safeParse(value).success ? value : undefined;
  if (!(isObject(value) && schema.unwrap() instanceof z.ZodRecord)) return value;
  const entries = givenEntries(value);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

export function acceptArguments(shape: z.ZodRawShape, given: JsonObject): JsonObject {
  const known = Object.keys(shape);
  const faults: string[] = [];
  const args: JsonObject = {};
  for (const [key, raw] of entriesFor(shape, given)) {
    const name = spelt(key, known) ?? ALIASES.get(key) ?? "";
    const value = known.includes(name) ? argumentOf(raw, shape[name] as z.core.$ZodType, name) : raw;
    if (!known.includes(name))
      faults.push(`${quote(key)} is not an argument; it takes ${nearest(key, known, 20).join(", ") || "none"}`);
    else if (value !== undefined && name in args) faults.push(`${name} is given twice`);
    else if (value !== undefined) args[name] = value;
  }
  const schema = schemas.get(shape) ?? z.object(shape);
  schemas.set(shape, schema);
  const result = schema.safeParse(args, { error: (issue) => (issue.input === undefined ? "is required" : undefined) });
  for (const issue of result.error?.issues ?? []) faults.push(`${issue.path.join(".")}: ${issue.message}`);
  if (faults.length || !result.success)
    throw new Refusal("invalid_argument", `Nothing was done. ${faults.join(".\n")}.`);
  return result.data;
}
