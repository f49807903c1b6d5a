// The inputs that the editor decides anew before each run. API format holds only one value for each.
import type { Catalogue } from "./catalogue.ts";
import { compile } from "./compile/index.ts";
import type { Document } from "./document.ts";

// Two moments that differ in every part of a date, one with the first of all choices and one with the last.
const EARLY = { now: new Date(2001, 0, 1, 1, 1, 1), random: () => 0 };
const LATE = { now: new Date(2002, 1, 2, 2, 2, 2), random: () => 1 - Number.EPSILON };

/** As `node.input`: each value that is not `fixed`, and each text with `{a|b}` choices or a `%date:…%`. */
export function varyingInputs(document: Document, catalogue: Catalogue): string[] {
  const early = compile(document, catalogue, EARLY);
  const late = compile(document, catalogue, LATE);
  const varying: string[] = [];
  for (const [id, sources] of early.sources) {
    for (const [input, { control = "fixed" }] of sources) {
      const value = early.prompt[id]?.inputs[input];
      const textVaries = typeof value === "string" && value !== late.prompt[id]?.inputs[input];
      if (textVaries || control !== "fixed") varying.push(`${id}.${input}`);
    }
  }
  return varying;
}
