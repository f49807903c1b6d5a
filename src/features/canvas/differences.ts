// What the editor holds after a change, against what it was sent.
import { isDeepStrictEqual as isEqual } from "node:util";
import { stringifyJson } from "../../base/json.ts";
import type { NotKept } from "../../services/opened.ts";
import { type Document, type Graph, type GraphNode, linkOf, subgraphsOf } from "../../workflow/document.ts";

function graphsById(document: Document): Map<string, Graph> {
  return new Map<string, Graph>([["", document], ...subgraphsOf(document)]);
}

/** By port name, since the editor may put ports in another order. */
function linksOf({ nodes, links }: Graph): NotKept[] {
  const inputs = new Map(nodes.map((node) => [String(node.id), node.inputs]));
  return (links ?? [])
    .flatMap((saved) => (saved ? linkOf(saved) : []))
    .map(({ origin_id, target_id, target_slot }) => {
      const input = inputs.get(String(target_id))?.[target_slot]?.name ?? String(target_slot);
      return { what: "link", node: String(target_id), input, from: String(origin_id) };
    });
}

function* nodeDifferences(sent: GraphNode, held: GraphNode | undefined): Generator<NotKept> {
  const node = String(sent.id);
  if (!held) return yield { what: "node", node };
  if ((sent.mode ?? 0) !== (held.mode ?? 0)) yield { what: "mode", node, sent: sent.mode ?? 0, held: held.mode ?? 0 };
  for (const [input, value] of Object.entries(sent.widgets_values_named ?? {})) {
    const real = held.widgets_values_named?.[input];
    if (value === null || real === undefined || isEqual(real, value)) continue;
    yield { what: "value", node, input, sent: value, held: real };
  }
}

function without(items: NotKept[], others: NotKept[]): NotKept[] {
  const excluded = new Set(others.map((item) => stringifyJson(item)));
  return items.filter((item) => !excluded.has(stringifyJson(item)));
}

function compare(sent: Document, held: Document): NotKept[] {
  const heldGraphs = graphsById(held);
  return [...graphsById(sent)].flatMap(([id, graph]) => {
    const real = heldGraphs.get(id);
    // The editor drops a definition that nothing uses.
    if (!real) return [];
    const nodes = new Map(real.nodes.map((node) => [String(node.id), node]));
    const found = [
      ...graph.nodes.flatMap((node) => [...nodeDifferences(node, nodes.get(String(node.id)))]),
      ...without(linksOf(graph), linksOf(real)),
    ];
    return id ? found.map((item) => ({ ...item, subgraph: String(graph.name ?? id) })) : found;
  });
}

/** Give `base` if only the changes since then were sent: what else differs is the user's own editing. */
export function findNotKept(sent: Document, held: Document, base?: Document): NotKept[] {
  return without(compare(sent, held), base ? compare(base, held) : []);
}
