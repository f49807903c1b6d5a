// The `duplicate` operation. Copies keep the links among them, and are fed by what feeds the originals.
import { Refusal } from "../../base/errors.ts";
import type { GraphNode } from "../document.ts";
import { GAP } from "../layout/boxes.ts";
import { quirkOf } from "../nodes/quirks.ts";
import { writeWidget } from "../nodes/write.ts";
import { type EditableGraph, unlinked } from "./editable-graph.ts";
import type { Operation } from "./operations.ts";
import { extentOf, settleNear } from "./place.ts";
import { inletAt } from "./ports.ts";
import { select } from "./select.ts";
import type { EditSession } from "./session.ts";
import { setValues } from "./values.ts";

/** A copied Set node gets a name of its own, which the copied Get nodes follow. */
function renameSetters({ view }: EditableGraph, copies: GraphNode[]): void {
  const nameOf = (node: GraphNode): unknown => view.widget(node, "name")?.value;
  const { set = [], get = [] } = Object.groupBy(copies, (node) => quirkOf(node)?.role ?? "");
  const names = new Map(set.map((node) => [nameOf(node), `${nameOf(node)}_${node.id}`]));
  for (const node of [...set, ...get]) {
    const [widget, name] = [view.widget(node, "name"), names.get(nameOf(node))];
    if (widget && name) writeWidget(view, node, widget, name);
  }
}

export function duplicate(session: EditSession, operation: Operation): void {
  const { values = {}, title, as } = operation;
  const selection = select(session, operation);
  const { graph, nodes } = selection;
  if (nodes.length > 1 && (as || operation.values))
    throw new Refusal("invalid_argument", '"as" and "values" are for the copy of one node.');
  const copies = new Map(
    nodes.map((node) => [node, unlinked({ ...structuredClone(node), id: session.ids.nextNode() })]),
  );
  for (const copy of copies.values()) graph.add(copy);
  for (const [node, copy] of copies) {
    for (const wire of graph.into(node)) {
      const from = { ...wire.from, node: copies.get(wire.from.node) ?? wire.from.node };
      graph.link(from, { ...inletAt(graph, wire), node: copy });
    }
  }
  const made = [...copies.values()];
  renameSetters(graph, made);

  const groups = selection.groups.map((group) => ({ ...structuredClone(group), id: session.ids.nextGroup() }));
  // Two groups of one title could no longer be named by it.
  for (const group of groups) group.title = `${group.title} copy`;
  const outermost = groups.toSorted((a, b) => b.bounding[2] * b.bounding[3] - a.bounding[2] * a.bounding[3])[0];
  if (title) for (const titled of outermost ? [outermost] : made) titled.title = title;
  const { x, y, height } = extentOf(selection);
  settleNear({ graph, nodes: made, groups }, { x, y: y + height + GAP.down }, nodes.length === 1 ? nodes : []);
  if (groups.length) graph.saved.groups = [...(graph.saved.groups ?? []), ...groups];

  const first = made[0] as GraphNode;
  session.alias(as, first);
  session.changes.push({
    kind: "duplicated",
    copies: [...copies].map(([node, copy]) => [graph.idOf(node), graph.idOf(copy)]),
  });
  session.commit();
  setValues(session, [...graph.path, String(first.id)], values);
}
