// Taking nodes out, and closing the gap where the types allow.
import type { GraphNode } from "../document.ts";
import { typesFit } from "../nodes/ports.ts";
import type { Board, Wire } from "./board.ts";
import type { LinkEnds } from "./changes.ts";
import type { Editor } from "./editor.ts";
import type { Operation } from "./operations.ts";
import { endsOf, inletAt, type NamedOutlet, outletAt, outletsOf, portName, sameName } from "./ports.ts";
import { selectedPaths } from "./select.ts";

/** The incoming link that can replace this output: the one of the same name, or else the first of its type that feeds no widget. */
function replacementFor(board: Board, node: GraphNode, outlet: NamedOutlet): Wire | undefined {
  const fits = (wire: Wire): boolean =>
    [outletAt(board, wire.from), inletAt(board, wire)].every(({ type }) => typesFit(type, outlet.type));
  const fitting = board.into(node).filter((wire) => wire.from.node !== node && fits(wire));
  return fitting.find(({ input }) => sameName(input, outlet)) ?? fitting.find((wire) => !inletAt(board, wire).widget);
}

export function remove(editor: Editor, operation: Operation): void {
  const paths = selectedPaths(editor, operation);
  const leaving = new Set(paths.map((path) => path.join(":")));
  const outermost = paths.filter((path) => !path.some((_, depth) => leaving.has(path.slice(0, depth).join(":"))));
  const placed = outermost.map((path) => editor.at(path));
  const joined = new Map<string, LinkEnds>();
  const lost: LinkEnds[] = [];
  const removed = placed.map((own) => editor.label(own));
  for (const { board, node } of placed) {
    for (const outlet of outletsOf(board, node)) {
      const feed = operation.reconnect === false ? undefined : replacementFor(board, node, outlet);
      const from = feed && outletAt(board, feed.from);
      const { fits = [], cut = [] } = Object.groupBy(board.outOf(node, outlet.slot), (wire) =>
        from && typesFit(from.type, inletAt(board, wire).type) ? "fits" : "cut",
      );
      for (const wire of [...fits, ...cut].filter((own) => !leaving.has(board.idOf(own.node)))) {
        const user = portName(board, inletAt(board, wire));
        joined.delete(user);
        if (from && fits.includes(wire)) joined.set(user, { from: portName(board, from), to: user });
        else lost.push(endsOf(board, wire));
      }
      if (from) board.redirect(fits, from);
    }
    board.remove(node);
  }
  editor.commit();
  editor.view.prune(placed.map(({ node }) => node.type));
  editor.changes.push({ kind: "removed", nodes: removed });
  if (joined.size) editor.changes.push({ kind: "linked", links: [...joined.values()] });
  if (lost.length) editor.changes.push({ kind: "lost", links: lost });
}
