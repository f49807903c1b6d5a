// Making a node.
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { GraphNode } from "../document.ts";
import { groupHolds } from "../layout/boxes.ts";
import { completeNode } from "../nodes/create.ts";
import { writeWidget } from "../nodes/write.ts";
import type { EditableGraph } from "./editable-graph.ts";
import type { Operation } from "./operations.ts";
import { place } from "./place.ts";
import type { EditSession } from "./session.ts";
import { asSaved, checked, inOrder, widgetNamed } from "./values.ts";

/** The editor's own nodes that can be added, which no server lists. */
const NOTES = ["Note", "MarkdownNote"];

export class UnknownClass extends Refusal {
  constructor(readonly type: string) {
    super("not_found", `The server has no node class ${quote(type)}.`);
  }
}

/** A node with its values, not yet in any graph. */
export function createNode(session: EditSession, { node_class: type, values = {}, title, as }: Operation): GraphNode {
  const { view } = session;
  if (!type) throw new Refusal("invalid_argument", "It needs a node_class; comfyui_inspect_node finds one.");
  const isNote = NOTES.includes(type);
  if (!isNote && !view.catalogue.has(type)) throw new UnknownClass(type);
  const base = { id: session.ids.nextNode(), type, ...(title && { title }) };
  const draft = completeNode(isNote ? { ...base, size: [400, 200], widgets_values: [""] } : base, {}, view.catalogue);
  for (const [name, given] of inOrder(values)) {
    const widget = widgetNamed(view, draft, name);
    writeWidget(view, draft, widget, asSaved(draft, widget, checked(draft, widget, given)));
  }
  // Built again, because a dynamic combo's choice can add inputs.
  const node = isNote
    ? draft
    : completeNode({ ...base, properties: draft.properties }, draft.widgets_values_named ?? {}, view.catalogue);
  session.alias(as, node);
  return node;
}

export function graphInside(session: EditSession, inside: string | undefined): EditableGraph {
  return session.graph(inside === undefined ? [] : session.pathOf(inside));
}

export function add(session: EditSession, operation: Operation): void {
  const graph = graphInside(session, operation.inside);
  const node = createNode(session, operation);
  graph.add(node);
  if (operation.pos) node.pos = [...operation.pos] as [number, number];
  else {
    place(graph, node);
    session.unplaced.set(String(node.id), node.pos);
  }
  session.changes.push({ kind: "added", node: session.label({ graph, node }) });
}

/** A node that was added with no place goes beside what later operations linked it to, unless they moved it. */
export function placeAdded(session: EditSession): void {
  for (const [id, pos] of session.unplaced) {
    const path = unlessRefused(() => session.pathOf(id));
    const { graph, node } = path ? session.at(path) : {};
    if (graph && node && node.pos === pos && !graph.saved.groups?.some((group) => groupHolds(group, node)))
      place(graph, node);
  }
  session.commit();
}
