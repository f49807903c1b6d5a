// `output_dir` and `output_name`: from a pattern and a run's values to the name of its files, without an extension.
import { parse } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { listSome, quote } from "../../base/text.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Services } from "../../services/context.ts";
import { safeFileName } from "../../services/workspace.ts";
import type { Prepared } from "../../workflow/parameters/index.ts";
import { normalise } from "../../workflow/parameters/labels.ts";
import { roleNamed } from "../../workflow/parameters/roles.ts";
import { isModelFile } from "../../workflow/validate/values.ts";
import { namedFolder } from "./folders.ts";

type Values = Record<string, unknown>;

export interface Naming {
  output_dir?: string;
  output_name?: string;
}

export interface Destination {
  /** Unset: the folder of the run or sweep. */
  folder?: string;
  /** One for each job. Unset: the server's name. */
  names: (string | undefined)[];
}

/** A name has no `{a|b}` choices, so single braces do as well. */
const PLACEHOLDER = /\{\{?([^{}]+)\}\}?/g;
/** Stays in a name until the seed has been drawn. */
const SEED = "{{seed}}";
const LONGEST_VALUE = 60;
/** File systems take 255 bytes, and a number and an extension are still to come. */
const LONGEST_NAME_BYTES = 200;

/** One spelling for all that mean the same column or key, such as `Prompt` and `positive_prompt`. */
export const fieldOf = (name: string): string => roleNamed(normalise(name)) ?? normalise(name);

export const fieldsInName = (pattern = ""): string[] =>
  Array.from(pattern.matchAll(PLACEHOLDER), ([, name]) => fieldOf(name as string));

const isFile = (text: string): boolean => kindOfName(text) !== "other" || isModelFile(text);

/** A file's own name, from a path in either spelling. */
export const stemOf = (path: string): string => parse(path.replaceAll("\\", "/")).name;

/** A value never makes a folder. */
function wordOf(value: unknown): string {
  const text = typeof value === "string" ? value : stringifyJson(value);
  const word = isFile(text) ? stemOf(text) : text;
  return word.replace(/[\\/]/g, "_").replace(/\s+/g, " ").slice(0, LONGEST_VALUE).trim().toWellFormed();
}

function safePart(part: string): string {
  const { read } = new TextEncoder().encodeInto(part, new Uint8Array(LONGEST_NAME_BYTES));
  return safeFileName(part.slice(0, read).trim());
}

/**
 * `usual` is what `{{name}}` stands for, and may have folders. A swept value that the pattern leaves out is added to
 * the end, so that each run of a sweep has a name of its own.
 */
export function nameFrom(pattern: string | undefined, usual: string, values: Values, swept: Values = {}): string {
  if (pattern && /^[\\/]|^[a-z]:|(^|[\\/])\.\.([\\/]|$)/i.test(pattern)) {
    throw new Refusal("invalid_argument", `output_name ${quote(pattern)} leads out of the folder. Use output_dir.`);
  }
  const known = new Map(Object.entries({ ...values, ...swept }).map(([key, value]) => [fieldOf(key), value]));
  const filled = (pattern || "{{name}}").replace(PLACEHOLDER, (placeholder, name: string) => {
    const field = fieldOf(name);
    if (field === "name") return usual;
    if (field === "seed" && !/^\d+$/.test(String(known.get(field)))) return SEED;
    if (known.has(field)) return wordOf(known.get(field));
    const choices = listSome([...new Set(["name", "seed", ...known.keys()])]);
    throw new Refusal("invalid_argument", `output_name has ${quote(placeholder)}, which is not one of ${choices}.`);
  });
  const used = fieldsInName(pattern);
  const rest = Object.entries(swept).filter(([key]) => !used.includes(fieldOf(key)));
  const stem = kindOfName(filled) === "other" ? filled : filled.replace(/\.\w+$/, "");
  const name = [stem, ...rest.map(([key, value]) => `${wordOf(key)}-${wordOf(value)}`)].filter(Boolean).join("_");
  return name.split(/[\\/]/).filter(Boolean).map(safePart).join("/") || "_";
}

export const withSeed = (name: string, { seeds }: Pick<Prepared, "seeds">): string =>
  name.replaceAll(SEED, String(seeds[0]?.value ?? "none"));

/** The name of the first picture, video or sound that these values give as an input. */
export function inputNameIn(values: Values): string | undefined {
  const [, file] =
    Object.entries(values).find(
      ([key, value]) => typeof value === "string" && kindOfName(value) !== "other" && !/prompt|mask/i.test(key),
    ) ?? [];
  return file === undefined ? undefined : stemOf(file as string);
}

/** For a run, or the `cells` of a sweep. Undefined if neither a folder nor a name was asked for. */
export async function destinationOf(
  { output_dir, output_name, overrides }: Naming & { overrides: Values },
  cells: Values[] | undefined,
  services: Services,
): Promise<Destination | undefined> {
  if (!output_dir && !output_name) return undefined;
  const usual = inputNameIn(overrides) ?? (output_name ? "1" : "");
  const values = { row: 1, ...overrides };
  return {
    folder: await namedFolder(output_dir, services),
    names: cells?.map((cell) => nameFrom(output_name, usual, values, cell)) ?? [
      usual ? nameFrom(output_name, usual, values) : undefined,
    ],
  };
}
