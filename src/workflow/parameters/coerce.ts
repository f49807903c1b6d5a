// Turns an override's value, which a shell or a model often gives as text, into one of the input's own type.

import { Refusal } from "../../base/errors.ts";
import { isObject, parseJson, stringifyJson } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type InputSpec, typeName } from "../catalogue.ts";
import { optionsOf } from "../validate/declared.ts";
import { unwrap } from "../validate/values.ts";
import { respellRows, rowWith } from "./lora-rows.ts";
import { matchChoice } from "./spelling.ts";
import type { Slot, Wiring } from "./wiring.ts";

const BOOLEANS = new Map(
  Object.entries({ true: true, yes: true, on: true, 1: true, false: false, no: false, off: false, 0: false }),
);
const TYPES_BY_VALUE: Record<string, string> = { number: "FLOAT", bigint: "INT", boolean: "BOOLEAN", string: "STRING" };

function refuse(value: unknown, wanted: string): never {
  throw new Refusal("invalid_argument", `takes ${wanted}, not ${quote(value, 40)}.`);
}

export function toNumber(value: unknown): number {
  const numeric = ["number", "bigint"].includes(typeof value) || (typeof value === "string" && value.trim() !== "");
  return numeric && Number.isFinite(Number(value)) ? Number(value) : refuse(value, "a number");
}

export function toInteger(value: unknown): number | bigint {
  if (typeof value === "bigint" || (typeof value === "string" && /^\s*[-+]?\d+\s*$/.test(value))) {
    return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
  }
  const number = toNumber(value);
  if (Number.isSafeInteger(number)) return number;
  if (!Number.isInteger(number)) refuse(value, `a whole number, such as ${Math.round(number)}`);
  throw new Refusal(
    "invalid_argument",
    "is above 2^53, where a JSON number loses digits. Give all of its digits as a string.",
  );
}

export function toText(value: unknown): string {
  return typeof value === "object" ? refuse(value, "text") : String(value);
}

/** A node pack's own widget, such as a row of a LoRA list. The fields given are laid over the present ones. */
function toStructure(value: unknown, present: unknown): unknown {
  let given = value;
  try {
    if (typeof value === "string") given = parseJson(value);
  } catch {
    refuse(value, `JSON like ${quote(present)}`);
  }
  if (isObject(present) && isObject(given)) return { ...present, ...given };
  return Array.isArray(present) && Array.isArray(given) ? given : refuse(value, `JSON like ${quote(present)}`);
}

/** The widget's own definition where it has a plain one; a switch or a wildcard takes after the input that it feeds. */
export function specOf(wiring: Wiring, { use, origin }: Slot): InputSpec | undefined {
  const specs = [wiring.source(origin) && wiring.spec(origin), wiring.spec(use)];
  return specs.find((spec) => spec && /^(INT|FLOAT|STRING|BOOLEAN|COMBO|COMFY_DYNAMICCOMBO)/.test(typeName(spec[0])));
}

/** The value in the type of the slot's widget. The caller puts the override's key in front of a refusal's message. */
export function coerce(wiring: Wiring, slot: Slot, value: unknown): unknown {
  const present = wiring.source(slot.origin) && unwrap(wiring.value(slot.origin));
  const typed = rowWith(wiring, slot.use, value) ?? coerceTo(specOf(wiring, slot), present, value);
  return respellRows(wiring, slot.use, typed, matchChoice);
}

/** The value for an input of this definition, which now holds `present`. */
export function coerceTo(spec: InputSpec | undefined, present: unknown, value: unknown): unknown {
  if (value === null || value === undefined) refuse(value, "a value");
  if (typeof present === "object" && present !== null) return toStructure(value, present);
  const choices = spec && optionsOf(spec);
  if (choices) return matchChoice(toText(value), choices) ?? value;
  switch (spec ? /^[A-Z]+/.exec(typeName(spec[0]))?.[0] : TYPES_BY_VALUE[typeof present]) {
    case "INT":
      return toInteger(value);
    case "FLOAT":
      return !spec && /^\d{16,}$/.test(String(value)) ? toInteger(value) : toNumber(value);
    case "BOOLEAN":
      return BOOLEANS.get(String(value).trim().toLowerCase()) ?? refuse(value, "true or false");
    case "STRING":
      return toText(value);
    default:
      return value;
  }
}

export function isSame(a: unknown, b: unknown): boolean {
  return stringifyJson(unwrap(a)) === stringifyJson(unwrap(b));
}
