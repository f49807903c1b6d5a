// Preflight: every reason why the server would refuse a prompt, skip part of it, or garble one of its values.
import { listSome, quote } from "../../base/text.ts";
import type { Catalogue } from "../catalogue.ts";
import type { Problem } from "../problem.ts";
import type { Prompt } from "../prompt.ts";
import { loopsAmong, upstreamOf } from "./graph.ts";
import { checkNode, type Finding } from "./node.ts";
import { splitOutputs } from "./outputs.ts";

export { feedingOutputs, outputNodes, upstreamOf } from "./graph.ts";
export type { Finding } from "./node.ts";

/** The server refuses a prompt for these even when they are connected to nothing. */
function unknownClasses(prompt: Prompt, catalogue: Catalogue): Problem[] {
  const unknown = Object.entries(prompt).filter(([, node]) => !catalogue.has(node.class_type));
  return Array.from(
    Map.groupBy(unknown, ([, node]) => node.class_type),
    ([type, nodes]): Problem => {
      const ids = nodes.map(([id]) => id);
      const fix = "Install its node pack, or remove the node.";
      const message = `Node ${listSome(ids, 3)}: the type ${quote(type)} is not installed. ${fix}`;
      return { code: "missing_class", node: ids[0], class_type: type, message };
    },
  );
}

/** Problems and warnings together. Like the server, it checks inputs only on nodes that feed an output. */
export function review(prompt: Prompt, catalogue: Catalogue): Finding[] {
  const findings: Finding[] = unknownClasses(prompt, catalogue);
  const { running, skipped } = splitOutputs(prompt, catalogue);
  if (running.length === 0 && findings.length === 0) {
    const message = "The workflow has no active output node, such as SaveImage, so nothing would run.";
    return [{ code: "nothing_to_run", message }];
  }
  const feeding = upstreamOf(prompt, running);
  for (const [id, node] of Object.entries(prompt)) {
    if (feeding.has(id)) findings.push(...checkNode(id, node, prompt, catalogue));
  }
  for (const loop of loopsAmong(prompt, feeding)) {
    const message = `Nodes ${listSome(loop)} are linked in a loop. Remove one of the links between them.`;
    findings.push({ code: "loop", node: loop[0], message });
  }
  for (const id of skipped) {
    const message = `Output ${id} (${prompt[id]?.class_type}) is skipped: a node that it needs is off or not linked.`;
    findings.push({ code: "skipped_output", node: id, message, warning: true });
  }
  return findings;
}
