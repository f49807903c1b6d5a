// Making a node.
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { GraphNode } from "../document.ts";
import { frameHolds } from "../layout/boxes.ts";
import { completeNode } from "../nodes/create.ts";
import { writeWidget } from "../nodes/write.ts";
import type { Board } from "./board.ts";
import type { Editor } from "./editor.ts";
import type { Operation } from "./operations.ts";
import { place } from "./place.ts";
import { asSaved, checked, inOrder, widgetNamed } from "./values.ts";

/** The editor's own nodes that can be added, which no server lists. */
const NOTES = ["Note", "MarkdownNote"];

export class UnknownClass extends Refusal {
  constructor(readonly type: string) {
    super("not_found", `The server has no node class ${quote(type)}.`);
  }
}

/** A node with its values, not yet in any graph. */
export function createNode(editor: Editor, { node_class: type, values = {}, title, as }: Operation): GraphNode {
  const { view } = editor;
  if (!type) throw new Refusal("invalid_argument", "It needs a node_class; comfyui_inspect_node finds one.");
  const isNote = NOTES.includes(type);
  if (!isNote && !view.catalogue.has(type)) throw new UnknownClass(type);
  const base = { id: editor.ids.nextNode(), type, ...(title && { title }) };
  const draft = completeNode(isNote ? { ...base, size: [400, 200], widgets_values: [""] } : base, {}, view.catalogue);
  for (const [name, given] of inOrder(values)) {
    const widget = widgetNamed(view, draft, name);
    writeWidget(view, draft, widget, asSaved(draft, widget, checked(draft, widget, given)));
  }
  // A choice may have brought other inputs.
  const node = isNote ? draft : completeNode(base, draft.widgets_values_named ?? {}, view.catalogue);
  editor.alias(as, node);
  return node;
}

export function boardInside(editor: Editor, inside: string | undefined): Board {
  return editor.board(inside === undefined ? [] : editor.pathOf(inside));
}

export function add(editor: Editor, operation: Operation): void {
  const board = boardInside(editor, operation.inside);
  const node = createNode(editor, operation);
  board.add(node);
  if (operation.pos) node.pos = [...operation.pos] as [number, number];
  else {
    place(board, node);
    editor.unplaced.set(String(node.id), node.pos);
  }
  editor.changes.push({ kind: "added", node: editor.label({ board, node }) });
}

/** A node that was added with no place goes beside what later operations linked it to, unless they moved it. */
export function placeAdded(editor: Editor): void {
  for (const [id, pos] of editor.unplaced) {
    const path = unlessRefused(() => editor.pathOf(id));
    const { board, node } = path ? editor.at(path) : {};
    if (board && node && node.pos === pos && !board.graph.groups?.some((frame) => frameHolds(frame, node)))
      place(board, node);
  }
  editor.commit();
}
