// Giving another workflow's subgraphs ids that are free in this one.
import { isObject } from "../../../base/json.ts";
import { type Document, type GraphNode, linkOf, type NodeId, type Subgraph, subgraphsOf } from "../../document.ts";
import type { Ids } from "../ids.ts";

/** Changes them in place, and gives the definitions that the instance uses, side by side. */
export function renumber(instance: GraphNode, document: Document, ids: Ids): Subgraph[] {
  const all = subgraphsOf(document);
  const within = (type: string): Subgraph[] => {
    const types = new Set([type]);
    for (const own of types) for (const node of all.get(own)?.nodes ?? []) types.add(node.type);
    return [...types].flatMap((own) => all.get(own) ?? []);
  };
  const used = within(instance.type);
  const nodeIds = new Map(
    used.map((graph) => [graph, new Map(graph.nodes.map(({ id }) => [String(id), ids.nextNode()]))]),
  );
  const instances = [instance, ...used.flatMap(({ nodes }) => nodes)].filter(({ type }) => all.has(type));

  for (const node of instances) {
    const idIn = (graphs: Subgraph[], id: unknown): string =>
      String(graphs.map((graph) => nodeIds.get(graph)?.get(String(id))).find(Boolean) ?? id);
    const own = all.get(node.type) as Subgraph;
    const deeper = (id: unknown): Subgraph[] =>
      within(own.nodes.find((inner) => String(inner.id) === String(id))?.type ?? "");
    // An entry is a node, a widget's name that may begin with the ids of nodes further in, and perhaps one more such id.
    const renamed = (entry: unknown): unknown => {
      if (!Array.isArray(entry)) return entry;
      const [id, name, ...more] = entry;
      const inside = (inner: unknown): string => idIn(deeper(id), inner);
      return [idIn([own], id), String(name).replace(/\d+(?=:)/g, inside), ...more.map(inside)];
    };
    const { proxyWidgets, proxyWidgetErrorQuarantine: parked, previewExposures } = node.properties ?? {};
    if (Array.isArray(proxyWidgets)) node.properties = { ...node.properties, proxyWidgets: proxyWidgets.map(renamed) };
    for (const entry of [parked].flat().filter(isObject)) entry.originalEntry = renamed(entry.originalEntry);
    for (const entry of [previewExposures].flat().filter(isObject))
      entry.sourceNodeId = idIn([own], entry.sourceNodeId);
  }

  for (const [graph, own] of nodeIds) renumberGraph(graph, own, ids);
  for (const graph of used) graph.id = crypto.randomUUID();
  for (const node of instances) node.type = (all.get(node.type) as Subgraph).id;
  instance.id = ids.nextNode();
  return used;
}

function renumberGraph(graph: Subgraph, nodeIds: Map<string, number>, ids: Ids): void {
  const links = (graph.links ?? []).flatMap((saved) => (saved ? linkOf(saved) : []));
  const linkIds = new Map(links.map(({ id }) => [id, ids.nextLink()]));
  const nodeId = (id: NodeId): NodeId => nodeIds.get(String(id)) ?? id;
  const kept = (list: unknown): number[] => [list].flat().flatMap((id) => linkIds.get(id as number) ?? []);
  graph.links = links.map(({ parentId: _, ...link }) => ({
    ...link,
    id: linkIds.get(link.id) as number,
    origin_id: nodeId(link.origin_id),
    target_id: nodeId(link.target_id),
  }));
  for (const node of graph.nodes) {
    node.id = nodeId(node.id);
    for (const input of node.inputs ?? []) if (input) input.link = kept(input.link)[0] ?? null;
    for (const output of node.outputs ?? []) if (output?.links) output.links = kept(output.links);
  }
  for (const port of [...(graph.inputs ?? []), ...(graph.outputs ?? [])]) port.linkIds = kept(port.linkIds);
  for (const group of graph.groups ?? []) group.id = ids.nextGroup();
  // These name the old ids, and hold only the points that links are drawn through and what the editor works out again.
  for (const key of ["reroutes", "floatingLinks", "definitions"]) delete graph[key];
  for (const key of ["reroutes", "linkExtensions", "ue_links", "links_added_by_ue"]) delete graph.extra?.[key];
}
