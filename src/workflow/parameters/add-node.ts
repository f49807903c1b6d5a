// Adds the node that an override needs, between an output and everything that the output feeds.
import { Refusal } from "../../base/errors.ts";
import type { GraphNode } from "../document.ts";
import { EditableGraph } from "../edit/editable-graph.ts";
import { Ids } from "../edit/ids.ts";
import { place } from "../edit/place.ts";
import { inletsOf } from "../edit/ports.ts";
import { takeOver } from "../edit/splice.ts";
import { ownGraph } from "../instances.ts";
import { completeNode } from "../nodes/create.ts";
import type { View } from "../view.ts";
import type { Splice } from "./plan.ts";

/** A prompt that was exported from subgraphs keeps the colons in its ids, though it has no subgraphs left. */
export function pathOf({ document }: View, promptId: string): string[] {
  return document.nodes.some((node) => node.id === promptId) ? [promptId] : promptId.split(":");
}

export function addNode(view: View, { output, type, values, through, second }: Splice): void {
  const { document, catalogue } = view;
  if (!catalogue.has(type)) {
    throw new Refusal("unsupported", `needs a ${type} node, which this server lacks. Update ComfyUI.`);
  }
  const instances = pathOf(view, output[0]).slice(0, -1);
  const ids = new Ids(document);
  const graph = new EditableGraph(view, ownGraph(view, instances), instances, ids);

  const node = completeNode({ id: ids.nextNode(), type }, values, catalogue);
  graph.add(node);
  for (const [index, way] of [{ output, through }, ...(second ? [second] : [])].entries()) {
    const [promptId, slot] = way.output;
    const from = { node: graph.nodes.get(pathOf(view, promptId).at(-1) as string) as GraphNode, slot };
    const inlet = inletsOf(graph, node).find(({ name }) => name === way.through);
    takeOver(graph, from, graph.outOf(from.node, slot), { inlet, outlet: { node, slot: index } });
  }
  place(graph, node);
  graph.save();
  ids.save();
}
