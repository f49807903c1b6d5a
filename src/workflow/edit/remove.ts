// Taking nodes out, and closing the gap where the types allow.
import type { GraphNode } from "../document.ts";
import { typesFit } from "../nodes/ports.ts";
import type { LinkEnds } from "./changes.ts";
import type { EditableGraph, Wire } from "./editable-graph.ts";
import type { Operation } from "./operations.ts";
import { endsOf, inletAt, type NamedOutlet, outletAt, outletsOf, portName, sameName } from "./ports.ts";
import { selectedPaths } from "./select.ts";
import type { EditSession } from "./session.ts";

/** The incoming link that can replace this output: the one of the same name, or else the first of its type that feeds no widget. */
function replacementFor(graph: EditableGraph, node: GraphNode, outlet: NamedOutlet): Wire | undefined {
  const fits = (wire: Wire): boolean =>
    [outletAt(graph, wire.from), inletAt(graph, wire)].every(({ type }) => typesFit(type, outlet.type));
  const fitting = graph.into(node).filter((wire) => wire.from.node !== node && fits(wire));
  return fitting.find(({ input }) => sameName(input, outlet)) ?? fitting.find((wire) => !inletAt(graph, wire).widget);
}

export function remove(session: EditSession, operation: Operation): void {
  const paths = selectedPaths(session, operation);
  const leaving = new Set(paths.map((path) => path.join(":")));
  const outermost = paths.filter((path) => !path.some((_, depth) => leaving.has(path.slice(0, depth).join(":"))));
  const placed = outermost.map((path) => session.at(path));
  const joined = new Map<string, LinkEnds>();
  const lost: LinkEnds[] = [];
  const removed = placed.map((own) => session.label(own));
  for (const { graph, node } of placed) {
    for (const outlet of outletsOf(graph, node)) {
      const feed = operation.reconnect === false ? undefined : replacementFor(graph, node, outlet);
      const from = feed && outletAt(graph, feed.from);
      const { fits = [], cut = [] } = Object.groupBy(graph.outOf(node, outlet.slot), (wire) =>
        from && typesFit(from.type, inletAt(graph, wire).type) ? "fits" : "cut",
      );
      for (const wire of [...fits, ...cut].filter((own) => !leaving.has(graph.idOf(own.node)))) {
        const user = portName(graph, inletAt(graph, wire));
        joined.delete(user);
        if (from && fits.includes(wire)) joined.set(user, { from: portName(graph, from), to: user });
        else lost.push(endsOf(graph, wire));
      }
      if (from) graph.redirect(fits, from);
    }
    graph.remove(node);
  }
  session.commit();
  session.view.prune(placed.map(({ node }) => node.type));
  session.changes.push({ kind: "removed", nodes: removed });
  if (joined.size) session.changes.push({ kind: "linked", links: [...joined.values()] });
  if (lost.length) session.changes.push({ kind: "lost", links: lost });
}
