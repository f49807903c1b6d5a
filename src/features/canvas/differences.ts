// What the editor holds after a change, against what it was sent.
import { isDeepStrictEqual as isEqual } from "node:util";
import { listSome, quote } from "../../base/text.ts";
import { type Document, type Graph, type GraphNode, linkOf, subgraphsOf } from "../../workflow/document.ts";

function graphsById(document: Document): Map<string, Graph> {
  return new Map<string, Graph>([["", document], ...subgraphsOf(document)]);
}

/** By port name, since the editor may put ports in another order. */
function wiresOf({ nodes, links }: Graph): Set<string> {
  const inputs = new Map(nodes.map((node) => [String(node.id), node.inputs]));
  const wires = (links ?? []).flatMap((saved) => (saved ? linkOf(saved) : []));
  return new Set(
    wires.map(({ origin_id, target_id, target_slot }) => {
      const input = inputs.get(String(target_id))?.[target_slot]?.name ?? target_slot;
      return `${origin_id} to ${target_id}.${input}`;
    }),
  );
}

function* nodeDifferences(sent: GraphNode, held: GraphNode | undefined): Generator<string> {
  if (!held) return yield `node ${sent.id} is gone`;
  if ((sent.mode ?? 0) !== (held.mode ?? 0)) yield `node ${sent.id} has mode ${held.mode}, not ${sent.mode}`;
  for (const [name, value] of Object.entries(sent.widgets_values_named ?? {})) {
    const real = held.widgets_values_named?.[name];
    if (value === null || real === undefined || isEqual(real, value)) continue;
    yield `${sent.id}.${name} is ${quote(real)}, not ${quote(value)}`;
  }
}

function compare(sent: Document, held: Document): string[] {
  const found: string[] = [];
  const heldGraphs = graphsById(held);
  for (const [id, graph] of graphsById(sent)) {
    const real = heldGraphs.get(id);
    // The editor drops a definition that nothing uses.
    if (!real) continue;
    const nodes = new Map(real.nodes.map((node) => [String(node.id), node]));
    const wires = wiresOf(real);
    const here = [
      ...graph.nodes.flatMap((node) => [...nodeDifferences(node, nodes.get(String(node.id)))]),
      ...[...wiresOf(graph)].filter((wire) => !wires.has(wire)).map((wire) => `the link from ${wire} is gone`),
    ];
    found.push(...here.map((line) => (id ? `in ${quote(graph.name)}, ${line}` : line)));
  }
  return found;
}

/**
 * A line for the reply, unless the editor kept all of it. Where only the changes since `base` were sent, the rest
 * is the user's to have changed meanwhile.
 */
export function differences(sent: Document, held: Document, base?: Document): string[] {
  const users = new Set(base && compare(base, held));
  const found = compare(sent, held).filter((line) => !users.has(line));
  return found.length ? [`The editor did not keep everything as sent: ${listSome(found, 8, "; ")}.`] : [];
}
