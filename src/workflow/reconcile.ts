// A result carries the prompt that ran and an editor workflow, and many tools change only the first.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../base/json.ts";
import type { Catalogue } from "./catalogue.ts";
import { compile } from "./compile/index.ts";
import type { Document } from "./document.ts";
import { lift } from "./lift.ts";
import { isLink, type Prompt } from "./prompt.ts";
import { setWidget } from "./widgets.ts";

type Difference = [node: string, input: string];

const literal = (value: unknown): unknown => (isObject(value) && "__value__" in value ? value.__value__ : value);

/** A document that runs `ran`: the author's own with the values put right, or failing that one made from the prompt. */
export function reconcile(document: Document, ran: Prompt, catalogue: Catalogue): Document {
  const { prompt, sources, missingTypes } = compile(document, catalogue, { random: () => 0 });
  // It cannot run or be compared here, and only the author's document says which packs it needs.
  if (missingTypes.length) return document;
  const stale = differences(prompt, ran);
  if (stale?.length === 0) return document;

  const mended = structuredClone(document);
  for (const [node, input] of stale ?? []) {
    const source = sources.get(node)?.get(input);
    if (source) setWidget(mended, catalogue, source, literal(ran[node]?.inputs[input]));
  }
  const agrees = stale && differences(compile(mended, catalogue).prompt, ran)?.length === 0;
  return agrees ? mended : lift(ran, catalogue);
}

/** The values that differ; undefined when the nodes or their wiring do. Inputs that only one side has are editor state or defaults. */
function differences(compiled: Prompt, ran: Prompt): Difference[] | undefined {
  if (Object.keys(compiled).length !== Object.keys(ran).length) return undefined;
  const found: Difference[] = [];
  for (const [id, { class_type, inputs }] of Object.entries(ran)) {
    const node = compiled[id];
    if (node?.class_type !== class_type) return undefined;
    for (const name of new Set([...Object.keys(inputs), ...Object.keys(node.inputs)])) {
      const [ours, theirs] = [node.inputs[name], inputs[name]];
      if (isDeepStrictEqual(literal(ours), literal(theirs))) continue;
      if (isLink(ours) || isLink(theirs)) return undefined;
      if (ours !== undefined && theirs !== undefined) found.push([id, name]);
    }
  }
  return found;
}
