// Nodes that stop a job until a person answers in the browser tab that queued it. Nothing in a definition shows this.
import type { Catalogue } from "../../../workflow/catalogue.ts";
import type { Problem } from "../../../workflow/problem.ts";
import type { Prompt } from "../../../workflow/prompt.ts";
import { feedingOutputs, nameNode } from "../../../workflow/validate/graph.ts";

const WAITS_FOR_A_PERSON = new Set([
  // Easy-Use
  "easy imageChooser",
  "easy promptAwait",
  // cg-image-filter, and cg-image-picker before it
  "Image Filter",
  "Mask Image Filter",
  "Text Image Filter",
  "Text Image Filter with Extras",
  "Preview Chooser",
  "Preview Chooser Fabric",
]);

export function waitingNodes(prompt: Prompt, catalogue: Catalogue): Problem[] {
  return Object.entries(prompt)
    .filter(([id, node]) => WAITS_FOR_A_PERSON.has(node.class_type) && feedingOutputs(prompt, catalogue).has(id))
    .map(([id, node]) => ({
      code: "needs_browser",
      node: id,
      class_type: node.class_type,
      message: `${nameNode(id, node)} waits for a person to answer in the browser, and would hold up the queue. Open the workflow in the editor and run canvas:, or bypass the node.`,
    }));
}
