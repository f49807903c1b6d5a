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

export function addNode(view: View, { output: [promptId, slot], type, values, through }: Splice): void {
  const { document, catalogue } = view;
  if (!catalogue.has(type)) {
    throw new Refusal("unsupported", `needs a ${type} node, which this server lacks. Update ComfyUI.`);
  }
  // A prompt that was exported from subgraphs keeps the colons in its ids, though it has no subgraphs left.
  const path = document.nodes.some((node) => node.id === promptId) ? [promptId] : promptId.split(":");
  const instances = path.slice(0, -1);
  const ids = new Ids(document);
  const graph = new EditableGraph(view, ownGraph(view, instances), instances, ids);
  const from = { node: graph.nodes.get(path.at(-1) as string) as GraphNode, slot };

  const node = completeNode({ id: ids.nextNode(), type }, values, catalogue);
  graph.add(node);
  const inlet = inletsOf(graph, node).find(({ name }) => name === through);
  takeOver(graph, from, graph.outOf(from.node, slot), { inlet, outlet: { node, slot: 0 } });
  place(graph, node);
  graph.save();
  ids.save();
}
