// What is wrong with a link, if anything. Each fault reads on from the input's name.
import { quote } from "../../text.ts";
import { type Catalogue, type InputSpec, typeName } from "../catalogue.ts";
import { isLink, type Prompt } from "../prompt.ts";
import { nodeAt } from "./graph.ts";

const WILDCARDS = ["*", "COMFY_MATCHTYPE_V3"];

/** Two lists of choices count as a match: packs pass such types around with comparisons of their own. */
function fits(given: string, wanted: string): boolean {
  const [from, to] = [given, wanted].map((type) => type.split(",").map((name) => name.trim())) as [string[], string[]];
  return [...from, ...to].some((name) => WILDCARDS.includes(name)) || from.some((name) => to.includes(name));
}

/** `spec` is absent for an input that the class does not declare: a dangling link there kills the server's worker. */
export function linkFault(link: unknown[], prompt: Prompt, catalogue: Catalogue, spec?: InputSpec): string | undefined {
  if (!isLink(link)) {
    const fix = 'Write a link as ["node id", output number] and a list as {"__value__": […]}.';
    return spec && `is ${quote(link, 40)}, which is not a link. ${fix}`;
  }
  const [id, slot] = link;
  const source = nodeAt(prompt, id);
  if (!source) return `is linked to node ${quote(id)}, which is not in the workflow. Link it to another node.`;
  const outputs = catalogue.get(source.class_type)?.output;
  if (!outputs) return undefined;
  const from = `output ${slot} of node ${id} (${source.class_type})`;
  const given = outputs[slot];
  if (given === undefined) return `is linked to ${from}, which has ${outputs.length} outputs, counted from 0.`;
  if (!spec || fits(typeName(given), typeName(spec[0]))) return undefined;
  const better = outputs.findIndex((output) => fits(typeName(output), typeName(spec[0])));
  const fix = better < 0 ? "" : ` Its output ${better} would fit.`;
  return `takes ${typeName(spec[0])}, but ${from} gives ${typeName(given)}.${fix}`;
}
