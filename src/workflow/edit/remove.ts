// Taking nodes out, and closing the gap where the types allow.
import { listSome } from "../../base/text.ts";
import type { GraphNode } from "../document.ts";
import { typesFit } from "../nodes/ports.ts";
import type { Board, Wire } from "./board.ts";
import { sameName } from "./connect.ts";
import type { Editor } from "./editor.ts";
import type { Operation } from "./operations.ts";
import { inletAt, type NamedOutlet, outletAt, outletsOf, portName, wireName } from "./ports.ts";
import { selectedPaths } from "./select.ts";

/** The link in that stands for this output: its namesake, or the first of its type. A setting is not what flows through. */
function passing(board: Board, node: GraphNode, outlet: NamedOutlet): Wire | undefined {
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
  const [joined, lost] = [new Map<string, string>(), [] as string[]];
  const removed = placed.map((own) => editor.describe(own));
  for (const { board, node } of placed) {
    for (const outlet of outletsOf(board, node)) {
      const feed = operation.reconnect === false ? undefined : passing(board, node, outlet);
      const from = feed && outletAt(board, feed.from);
      const { fits = [], cut = [] } = Object.groupBy(board.outOf(node, outlet.slot), (wire) =>
        from && typesFit(from.type, inletAt(board, wire).type) ? "fits" : "cut",
      );
      for (const wire of [...fits, ...cut].filter((own) => !leaving.has(board.idOf(own.node)))) {
        const user = portName(board, inletAt(board, wire));
        joined.delete(user);
        if (from && fits.includes(wire)) joined.set(user, `${portName(board, from)} → ${user}`);
        else lost.push(wireName(board, wire));
      }
      if (from) board.redirect(fits, from);
    }
    board.remove(node);
  }
  editor.commit();
  editor.view.prune(placed.map(({ node }) => node.type));
  editor.changes.push(`Removed ${listSome(removed)}`);
  if (joined.size) editor.changes.push(`Linked ${listSome([...joined.values()])}`);
  if (lost.length) editor.changes.push(`Lost ${listSome(lost)}`);
}
