// What is wrong with a link, if anything. Each result ends a sentence that the caller starts with the input's name.
import { quote } from "../../base/text.ts";
import { type InputSpec, type NodeDef, typeName } from "../catalogue.ts";
import { isLink, type Prompt, type PromptLink } from "../prompt.ts";
import { nodeAt } from "./graph.ts";

const WILDCARDS = ["*", "COMFY_MATCHTYPE_V3"];

/** Two lists of choices count as a match: node packs pass such types around with comparisons of their own. */
function fits(given: string, wanted: string): boolean {
  const [from, to] = [given, wanted].map((type) => type.split(",").map((name) => name.trim())) as [string[], string[]];
  return [...from, ...to].some((name) => WILDCARDS.includes(name)) || from.some((name) => to.includes(name));
}

/** A link to nowhere. Under an input that the class does not declare, it kills the server's worker. */
export function danglingFault(link: unknown[], prompt: Prompt, declared: boolean): string | undefined {
  if (isLink(link)) {
    if (nodeAt(prompt, link[0])) return undefined;
    return `is linked to node ${quote(link[0])}, which is not in the workflow. Link it to another node.`;
  }
  const fix = 'Write a link as ["node id", output number] and a list as {"__value__": […]}.';
  return declared ? `is ${quote(link, 40)}, which is not a link. ${fix}` : undefined;
}

/** An output that the source lacks, or one of the wrong type. */
export function mismatchFault([id, slot]: PromptLink, source: NodeDef, spec?: InputSpec): string | undefined {
  const outputs = source.output ?? [];
  const from = `output ${slot} of node ${id}`;
  const given = outputs[slot];
  if (given === undefined) return `is linked to ${from}, which has ${outputs.length} outputs, counted from 0.`;
  if (!spec || fits(typeName(given), typeName(spec[0]))) return undefined;
  const better = outputs.findIndex((output) => fits(typeName(output), typeName(spec[0])));
  const fix = better < 0 ? "" : ` Its output ${better} would fit.`;
  return `takes ${typeName(spec[0])}, but ${from} gives ${typeName(given)}.${fix}`;
}
