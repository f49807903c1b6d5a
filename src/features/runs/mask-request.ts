// The value of the `mask` override, in each form that it may take.
import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Shape } from "../../media/mask.ts";

export interface MaskRequest {
  /** Shapes, and names of files. The mask covers them all. */
  parts: (Shape | string)[];
  feather?: number;
  invert?: boolean;
}

const number = z.union([z.number(), z.string().trim().min(1).transform(Number)]).pipe(z.number());
const length = number.pipe(z.number().positive());
const box = z.tuple([number, number, length, length]);
const entry = z.strictObject({
  file: z.string().trim().min(1).optional(),
  box: box.optional(),
  ellipse: box.optional(),
  polygon: z
    .array(z.tuple([number, number]))
    .min(3)
    .max(10_000)
    .optional(),
  feather: number.pipe(z.number().min(0).max(10_000)).optional(),
  invert: z.union([z.boolean(), z.stringbool()]).optional(),
});

const FORMS =
  'a file, {"box":[x,y,width,height]}, {"ellipse":[x,y,width,height]}, {"polygon":[[x,y],…]} or a list of them, with "feather" in pixels and "invert"';

function refuse(given: unknown): never {
  throw new Refusal("invalid_argument", `It takes ${FORMS}; not ${quote(given, 100)}.`);
}

function parsed(given: unknown): unknown {
  try {
    return typeof given === "string" && /^\s*(\{|\[\s*[[{"\]])/.test(given) ? parseJson(given) : given;
  } catch {
    return refuse(given);
  }
}

export function readMaskRequest(given: unknown): MaskRequest {
  const entries = [parsed(given)]
    .flat()
    .map(
      (each) => entry.safeParse(isObject(each) ? each : { file: each }).data ?? refuse(isObject(each) ? each : given),
    );
  const parts = entries.flatMap(({ file, box, ellipse, polygon }) =>
    [file, box && { box }, ellipse && { ellipse }, polygon && { polygon }].filter((part) => part !== undefined),
  );
  if (parts.length === 0) refuse(given);
  function setting<Name extends "feather" | "invert">(name: Name): z.infer<typeof entry>[Name] {
    const [value, other] = new Set(entries.map((each) => each[name]).filter((each) => each !== undefined));
    if (other !== undefined) throw new Refusal("invalid_argument", `${name} is for the whole mask. Give it once.`);
    return value;
  }
  return { parts, feather: setting("feather"), invert: setting("invert") };
}
