// Arguments that several tools share.
import * as z from "zod";
import { Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { quote } from "../base/text.ts";

/** Listed as a bare `{"type": "object"}`, since some providers refuse zod's own schema for a map. */
export const map = z.record(z.string(), z.unknown(), { error: "must be a JSON object" });

/**
 * Goes beside every map that has no other form, since a client in strict mode lets a map hold no key.
 * accept.ts puts what it holds among the other arguments, so a tool never sees it.
 */
export const jsonArguments = {
  json_args: z.string().optional().describe("Only if your objects cannot hold keys: those arguments as JSON text"),
};

export const workflowRef = z.string().min(1);

export const overrideArguments = {
  overrides: map.optional().describe('{"positive_prompt":"a fox","seed":7,"3.cfg":5}'),
  set: z.array(z.string()).optional().describe('The same as ["key=value"]'),
};

export const waitArguments = {
  timeout: z.number().min(0).optional().describe(`Seconds to wait, default ${LIMITS.waitSeconds}`),
  max_images: z.int().min(0).max(8).optional().describe("Previews, default 2"),
};

export const pageArguments = {
  limit: z.int().min(1).max(200).optional(),
  offset: z.int().min(0).optional(),
};

export const confirm = z.string().optional().describe("Token from a plan, once the user has agreed to it");

/** `overrides` and `set` as one map. */
export function overridesOf(args: { overrides?: Record<string, unknown>; set?: string[] }): Record<string, unknown> {
  const all = new Map(Object.entries(args.overrides ?? {}));
  for (const pair of args.set ?? []) {
    const [, key, value] = /^\s*([^=]*[^=\s])\s*=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new Refusal("invalid_argument", `${quote(pair)} is not key=value.`);
    if (all.has(key)) throw new Refusal("invalid_argument", `${quote(key)} is given twice. Keep one of the values.`);
    all.set(key, value);
  }
  return Object.fromEntries(all);
}
