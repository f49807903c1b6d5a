// The form in which a result's main values are changed.
import { holdsCredential } from "../../base/credentials.ts";
import type { Context } from "../../services/context.ts";
import type { Parameter } from "../../workflow/parameters/index.ts";
import { findInputs } from "../describe/inputs.ts";
import { withLoaded } from "../library/load.ts";
import { open } from "../runs/source.ts";
import type { Field } from "./facts.ts";

const MOST_FIELDS = 40;
const MOST_OPTIONS = 1000;
const TYPES: Record<string, Field["type"]> = { string: "text", number: "number", bigint: "number", boolean: "switch" };

function fieldOf({ key, label, role, value, options }: Parameter): Field | [] {
  const type = options?.length ? "choice" : TYPES[typeof value];
  // The assistant is told what was typed into the form.
  if (!type || value === undefined || holdsCredential(key)) return [];
  const choices = options && [...new Set([...options.slice(0, MOST_OPTIONS), value].map(String))];
  return {
    key,
    type,
    label: key === role ? key : (label ?? key.replace(/^([\d:]+)\.(.+)/, "$2 (node $1)")),
    value: `${value}`,
    options: choices,
  };
}

export async function fieldsOf(id: string, context: Context): Promise<Field[]> {
  const { all, matching } = await withLoaded(await open(id, context), context, findInputs, () => false);
  // Without a sampler, as in an upscale or a filter, the main inputs are only files, and the others decide the result.
  const inputs = matching.some(({ role }) => role === "seed") ? matching : [...new Set([...matching, ...all])];
  return inputs.flatMap(fieldOf).slice(0, MOST_FIELDS);
}
