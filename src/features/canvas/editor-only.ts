// Node packs add labels, switches and relays that live in the editor alone. To the compiler, one that it has no rule for
// is a node that is not installed. The editor builds the prompt of a canvas run, so the checks can pass over them.
import { type Document, type GraphNode, graphsOf, isActive, MODE } from "../../workflow/document.ts";
import { quirkOf } from "../../workflow/nodes/quirks.ts";

function editorOnlyNodes(document: Document, types: string[]): GraphNode[] {
  const nodes = graphsOf(document).flatMap((graph) => graph.nodes);
  return nodes.filter((node) => types.includes(node.type) && !quirkOf(node)?.role);
}

/** A copy in which the nodes of these editor-only types are bypassed. */
export function bypassEditorOnly(document: Document, types: string[]): Document {
  const copy = structuredClone(document);
  for (const node of editorOnlyNodes(copy, types).filter(isActive)) node.mode = MODE.bypassed;
  return copy;
}

/** Undoes `bypassEditorOnly` on a copy of `made`: each editor-only node gets its mode in `original` back. */
export function restoreModes(made: Document, original: Document, types: string[]): Document {
  const copy = structuredClone(made);
  const modes = new Map(editorOnlyNodes(original, types).map(({ id, mode }) => [id, mode]));
  for (const node of editorOnlyNodes(copy, types)) node.mode = modes.get(node.id);
  return copy;
}
