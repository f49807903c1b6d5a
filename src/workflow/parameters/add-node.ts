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

export interface Additions {
  graph: EditableGraph;
  add(type: string, values?: Record<string, unknown>): GraphNode;
}

/** Lets `build` add nodes and links to the graph that holds this node. */
export function addBeside(view: View, promptId: string, build: (additions: Additions) => void): void {
  const { document, catalogue } = view;
  const instances = pathOf(view, promptId).slice(0, -1);
  const ids = new Ids(document);
  const graph = new EditableGraph(view, ownGraph(view, instances), instances, ids);
  const added: GraphNode[] = [];
  function add(type: string, values = {}): GraphNode {
    if (!catalogue.has(type)) {
      throw new Refusal("unsupported", `needs a ${type} node, which this server lacks. Update ComfyUI.`);
    }
    const node = completeNode({ id: ids.nextNode(), type }, values, catalogue);
    graph.add(node);
    added.push(node);
    return node;
  }
  build({ graph, add });
  for (const node of added) place(graph, node);
  graph.save();
  ids.save();
}

export function spliceNode({ graph, add }: Additions, { output, type, values, through, second }: Splice): void {
  const node = add(type, values);
  for (const [index, way] of [{ output, through }, ...(second ? [second] : [])].entries()) {
    const [promptId, slot] = way.output;
    const from = { node: graph.nodes.get(pathOf(graph.view, promptId).at(-1) as string) as GraphNode, slot };
    const inlet = inletsOf(graph, node).find(({ name }) => name === way.through);
    takeOver(graph, from, graph.outOf(from.node, slot), { inlet, outlet: { node, slot: index } });
  }
}
