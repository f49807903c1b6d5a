// Where a workflow begins and ends: the nodes that load media, and those that save or show its results.
import { type GraphNode, isActive } from "../../document.ts";
import { quirkOf } from "../../nodes/quirks.ts";
import { mediaKindOf } from "../../validate/values.ts";
import type { EditableGraph, Wire } from "../editable-graph.ts";
import { downstreamOf } from "../flow.ts";
import { inletAt, outletAt } from "../ports.ts";
import type { End } from "../session.ts";

const ONLY_SHOWS = /preview|compare|show|display/i;
/** For a class that is not installed. */
const LOOKS_LIKE_OUTPUT = /save|preview|compare|videocombine/i;

export function loadersOf({ view, saved }: EditableGraph): GraphNode[] {
  const loads = (node: GraphNode): boolean =>
    view.widgets(node).some(({ name, declared }) => declared && mediaKindOf(node.type, name, declared.spec));
  return saved.nodes.filter((node) => isActive(node) && !view.contents(node) && loads(node));
}

/** Whether its links end in ordinary nodes that make no output, as those of a leftover in a template do. */
export function leadsNowhere(graph: EditableGraph, node: GraphNode): boolean {
  const { view } = graph;
  // A subgraph, a Set node or a class that is not installed may pass it on or save it unseen.
  return [...downstreamOf(graph, node)].every((after) => {
    const definition = view.catalogue.get(after.type);
    return definition && !definition.output_node && !quirkOf(after)?.role;
  });
}

/** The links that bring a node its work, as opposed to its settings. */
export function contentInto(graph: EditableGraph, node: GraphNode): Wire[] {
  return graph.into(node).filter((wire) => !inletAt(graph, wire).widget);
}

/** The output nodes that feed nothing further. Previews count as `savers` only in a workflow that saves nothing. */
export function outputsOf(graph: EditableGraph): { savers: GraphNode[]; previews: GraphNode[] } {
  const { view, saved } = graph;
  const isOutput = (node: GraphNode): boolean =>
    !quirkOf(node)?.role &&
    !view.contents(node) &&
    (view.catalogue.has(node.type)
      ? Boolean(view.catalogue.get(node.type)?.output_node)
      : LOOKS_LIKE_OUTPUT.test(node.type));
  const ends = saved.nodes.filter(
    (node) => isActive(node) && isOutput(node) && graph.outOf(node).length === 0 && contentInto(graph, node).length > 0,
  );
  const { savers = [], previews = [] } = Object.groupBy(ends, ({ type }) =>
    ONLY_SHOWS.test(type) ? "previews" : "savers",
  );
  return savers.length ? { savers, previews } : { savers: previews, previews: [] };
}

/** The output that makes what the workflow saves, if there is just one. */
export function resultOf(graph: EditableGraph): { source: End; type: string } | undefined {
  const [first, ...others] = outputsOf(graph).savers.map((node) => (contentInto(graph, node)[0] as Wire).from);
  if (!first || others.some(({ node, slot }) => node !== first.node || slot !== first.slot)) return undefined;
  return { source: { graph, node: first.node, port: String(first.slot) }, type: outletAt(graph, first).type };
}
