// Puts a new node between an output and everything that the output feeds.
import { Refusal } from "../../base/errors.ts";
import { type Document, type Graph, type GraphNode, graphsOf, type Link, linkOf } from "../document.ts";
import { ownGraph } from "../instances.ts";
import { completeNode } from "../nodes/create.ts";
import type { View } from "../view.ts";
import type { Splice } from "./plan.ts";

/** One above the highest in any graph, since the editor wants ids to be unique across subgraphs too. */
function nextId(document: Document, idsOf: (graph: Graph) => unknown[]): number {
  return (
    graphsOf(document)
      .flatMap(idsOf)
      .reduce<number>((last, id) => Math.max(last, Number(id) || 0), 0) + 1
  );
}

function savedForm(link: Link, asRow: boolean): NonNullable<Graph["links"]>[number] {
  return asRow ? [link.id, link.origin_id, link.origin_slot, link.target_id, link.target_slot, link.type] : link;
}

export function splice(view: View, { output, type, values, through }: Splice): void {
  const { document, catalogue } = view;
  if (!catalogue.has(type))
    throw new Refusal("unsupported", `needs a ${type} node, which this server lacks. Update ComfyUI.`);
  const [promptId, slot] = output;
  // A prompt that was exported from subgraphs keeps the colons in its ids, though it has no subgraphs left.
  const flat = document.nodes.some((node) => node.id === promptId);
  const path = flat ? [promptId] : promptId.split(":");
  const graph = ownGraph(view, path.slice(0, -1));
  const old = graph.nodes.find((node) => String(node.id) === path.at(-1)) as GraphNode;

  const id = nextId(document, (each) => [each.last_node_id, ...each.nodes.map((node) => node.id)]);
  const pos: [number, number] = [old.pos?.[0] ?? 0, (old.pos?.[1] ?? 0) + (old.size?.[1] ?? 0) + 60];
  const node = completeNode({ id, type, pos }, values, catalogue);
  graph.nodes.push(node);
  document.last_node_id = id;

  const moved: number[] = [];
  graph.links = graph.links?.map((saved) => {
    const link = saved && linkOf(saved);
    if (!link || String(link.origin_id) !== String(old.id) || Number(link.origin_slot) !== slot) return saved;
    moved.push(link.id);
    return savedForm({ ...link, origin_id: id, origin_slot: 0 }, Array.isArray(saved));
  });
  Object.assign(node.outputs?.[0] ?? {}, { links: moved });

  const input = node.inputs?.find(({ name }) => name === through);
  if (input) {
    input.link = nextId(document, (each) => [each.last_link_id, ...(each.links ?? []).map((l) => l && linkOf(l).id)]);
    document.last_link_id = input.link;
    const target_slot = node.inputs?.indexOf(input) ?? 0;
    const link = { id: input.link, origin_id: old.id, origin_slot: slot, target_id: id, target_slot, type: input.type };
    graph.links?.push(savedForm(link, graph.links.some(Array.isArray)));
  }
  Object.assign(old.outputs?.[slot] ?? {}, { links: input ? [input.link] : [] });
  view.forget(graph);
}
