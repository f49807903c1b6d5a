// The LoRAs that a caller asks for: the `loras` override, and `<lora:…>` tags in a prompt.
import { Refusal } from "../../../base/errors.ts";
import { isObject, parseJson } from "../../../base/json.ts";
import { nearest, quote } from "../../../base/text.ts";
import { toNumber } from "../coerce.ts";
import { matchChoice } from "../spelling.ts";

export interface LoraRequest {
  name: string;
  strength?: number;
  /** For the text encoder. Unset: the same. */
  clipStrength?: number;
  /** Which model of several: `high`, `low`, or its loader's id. */
  on?: string;
}

export const LORAS_KEY = "loras";
export const LORA_TAG = /<lora:([^<>]*)>/gi;
export const MOST_LORAS = 50;
const EXAMPLE = '["ink:0.8", "clay"]';
const SPELT = /^(.*?)(?::([^:@]*))?(?::([^:@]*))?(?:@(high|low|[\d:]+))?$/is;

function strengthIn(given: unknown, name: string): number | undefined {
  if (given === undefined) return undefined;
  try {
    return toNumber(given);
  } catch {
    throw new Refusal("invalid_argument", `takes a number as the strength of ${quote(name)}, not ${quote(given, 40)}.`);
  }
}

/** `name`, `name:0.8` or `name:0.8:0.5`, and then perhaps `@low`. */
export function fromSpelling(text: string): LoraRequest {
  const [, name = "", strength, clip, on] = SPELT.exec(text.slice(0, 500).trim()) ?? [];
  return { name: name.trim(), strength: strengthIn(strength, name), clipStrength: strengthIn(clip, name), on };
}

function fromText(text: string, choices: unknown[]): LoraRequest[] {
  if (/^\s*(\[\s*["{\]]|\{\s*")/.test(text)) {
    try {
      return fromValue(parseJson(text), choices);
    } catch (error) {
      throw error instanceof Refusal ? error : notAList(text);
    }
  }
  const tags = Array.from(text.matchAll(LORA_TAG), ([, inside = ""]) => inside);
  if (tags.length) return tags.map(fromSpelling);
  // A table's cell holds several with commas between, and a file's name may have one too.
  const isOneFile = choices.some((choice) => /[,;]/.test(String(choice)) && text.includes(stemOf(String(choice))));
  return (isOneFile ? [text] : text.split(/[,;\n]/)).filter((part) => part.trim()).map(fromSpelling);
}

export const stemOf = (file: string): string => file.replace(/^.*[/\\]|\.\w+$/g, "");

function notAList(value: unknown): Refusal {
  return new Refusal("invalid_argument", `takes a list such as ${EXAMPLE}, not ${quote(value, 60)}.`);
}

function fromValue(value: unknown, choices: unknown[]): LoraRequest[] {
  if (typeof value === "string") return fromText(value, choices);
  if (Array.isArray(value)) return value.flatMap((item) => fromValue(item, choices));
  if (!isObject(value)) throw notAList(value);
  const name = value.name ?? value.lora ?? value.lora_name;
  if (typeof name !== "string")
    return Object.entries(value).map(([key, strength]) => ({ name: key, strength: strengthIn(strength, key) }));
  // A row copied from a node keeps its switch.
  if (value.active === false || value.on === false) return [];
  const strength = strengthIn(value.strength ?? value.strength_model ?? value.weight, name);
  return [{ name, strength, clipStrength: strengthIn(value.strength_clip ?? value.clipStrength, name) }];
}

/** The file that a name means, with or without its subfolder and extension. */
export function loraFile(name: string, choices: unknown[]): string | undefined {
  return (matchChoice(name, choices) ?? matchChoice(`${name}.safetensors`, choices)) as string | undefined;
}

function installed(request: LoraRequest, choices: unknown[]): LoraRequest {
  const name = loraFile(request.name, choices);
  if (name) return { ...request, name };
  const files = choices.map(String);
  const namesakes = files.filter((file) => stemOf(file).toLowerCase() === stemOf(request.name).toLowerCase());
  const offered = (namesakes.length > 1 ? namesakes.slice(0, 5) : nearest(request.name, files, 3)).map((file) =>
    quote(file),
  );
  const fault = namesakes.length > 1 ? "could be" : "is not installed. Nearest:";
  throw new Refusal(
    "not_found",
    `names the LoRA ${quote(request.name)}, which ${fault} ${offered.join(", ") || "none"}.`,
  );
}

/** Each under the server's name for it. `choices` are the installed LoRAs. */
export function readLoras(value: unknown, choices: unknown[]): LoraRequest[] {
  const requests = fromValue(value, choices);
  if (requests.length > MOST_LORAS) throw new Refusal("limit_exceeded", `takes at most ${MOST_LORAS} LoRAs.`);
  return requests.map((request) => installed(request, choices));
}
