// Which node feeds which within one graph, counting the links that Set and Get nodes only imply.
import type { GraphNode } from "../document.ts";
import type { Flow } from "../layout/arrange.ts";
import { quirkOf } from "../nodes/quirks.ts";
import type { EditableGraph } from "./editable-graph.ts";

export function flowsOf({ view, saved, wires }: EditableGraph): Flow[] {
  const { set = [], get = [] } = Object.groupBy(saved.nodes, (node) => quirkOf(node)?.role ?? "");
  const nameOf = (node: GraphNode): unknown => view.widget(node, "name")?.value;
  const setters = new Map(set.map((node) => [nameOf(node), node]));
  const implied = get.flatMap((node): Flow[] => {
    const setter = setters.get(nameOf(node));
    return setter ? [[setter, node]] : [];
  });
  return [...wires.map(({ from, node }): Flow => [from.node, node]), ...implied];
}

/** The node and all that it feeds. */
export function downstreamOf(graph: EditableGraph, start: GraphNode): Set<GraphNode> {
  const leaving = Map.groupBy(flowsOf(graph), ([from]) => from);
  const found = new Set([start]);
  for (const node of found) for (const [, user] of leaving.get(node) ?? []) found.add(user);
  return found;
}
