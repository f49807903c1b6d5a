// Which output nodes a run will reach.
import type { Catalogue } from "../catalogue.ts";
import type { Prompt, PromptNode } from "../prompt.ts";
import { declaredInputs } from "./declared.ts";
import { downstreamOf, outputNodes, upstreamOf } from "./graph.ts";
import { isLinkOnly } from "./values.ts";

function lacksLink(node: PromptNode, catalogue: Catalogue): boolean {
  const def = catalogue.get(node.class_type);
  if (!def) return false;
  for (const [name, input] of declaredInputs(def, node.inputs))
    if (!(name in node.inputs) && input.required && isLinkOnly(input.spec)) return true;
  return false;
}

/**
 * Authors switch a branch off by muting one of its nodes. The server then skips the outputs that are cut off and runs
 * the rest. That is taken as intended unless no output, or nothing that saves a file, would be left.
 */
export function splitOutputs(prompt: Prompt, catalogue: Catalogue): { running: string[]; skipped: string[] } {
  const outputs = outputNodes(prompt, catalogue);
  const whole = { running: outputs, skipped: [] };
  if (outputs.length < 2) return whole;
  const unlinked = [...upstreamOf(prompt, outputs)].filter((id) => lacksLink(prompt[id] as PromptNode, catalogue));
  if (unlinked.length === 0) return whole;
  const cutOff = downstreamOf(prompt, unlinked);
  const { running = [], skipped = [] } = Object.groupBy(outputs, (id) => (cutOff.has(id) ? "skipped" : "running"));
  const saves = (id: string): boolean => prompt[id]?.inputs.filename_prefix !== undefined;
  return running.length === 0 || (skipped.some(saves) && !running.some(saves)) ? whole : { running, skipped };
}
