// Making a node.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { GraphNode } from "../document.ts";
import { completeNode } from "../nodes/create.ts";
import { writeWidget } from "../nodes/write.ts";
import type { Operation } from "./operations.ts";
import { createPart } from "./parts/index.ts";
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
export function createNode(session: EditSession, operation: Operation): GraphNode {
  const { node_class: type, workflow_ref, values = {}, title, as } = operation;
  if (type && workflow_ref) throw new Refusal("invalid_argument", "Give a node_class or a workflow_ref, not both.");
  if (workflow_ref) return createPart(session, workflow_ref, operation);
  const { view } = session;
  if (!type)
    throw new Refusal(
      "invalid_argument",
      "It needs a node_class, which comfyui_inspect_node finds, or a workflow_ref.",
    );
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
