// Groups: the frames that are drawn around nodes.
import { Refusal } from "../../base/errors.ts";
import type { Group } from "../document.ts";
import { boxOf, frameBox, framing, overlap } from "../layout/boxes.ts";
import { coloursOf } from "./colours.ts";
import type { Editor } from "./editor.ts";
import type { Operation } from "./operations.ts";
import { extentOf, settleNear } from "./place.ts";
import { findFrame, idsOf, nodesIn, type Selection, select } from "./select.ts";

/** A frame holds whatever lies in it, so where it would take in other nodes, its own move to a free place. */
function drawAround(editor: Editor, selection: Selection, frame: Group): void {
  const { board, nodes } = selection;
  const frames = selection.frames.filter((other) => other !== frame && nodesIn(board, other).length < nodes.length);
  frame.bounding = framing(extentOf({ board, nodes, frames }));
  const members = new Set(nodes);
  const box = frameBox(frame);
  if (!board.graph.nodes.some((node) => !members.has(node) && overlap(box, boxOf(node)))) return;
  settleNear({ board, nodes, frames: [frame, ...frames] }, box);
  editor.changes.push({ kind: "moved_clear", nodes: idsOf(selection) });
}

/** Makes a frame around nodes, or changes the title, colour or nodes of the one that `group` names. */
export function group(editor: Editor, operation: Operation): void {
  const { group: name, title, color, node, nodes } = operation;
  const known = name === undefined ? undefined : findFrame(editor, name);
  const selection = !known || (node ?? nodes) ? select(editor, { op: "group", node, nodes }) : undefined;
  if (known && selection && known.board !== selection.board)
    throw new Refusal("invalid_argument", "The group is in another graph than the nodes.");
  const frame: Group = known?.frame ?? {
    id: editor.ids.nextFrame(),
    title: "Group",
    bounding: [0, 0, 0, 0],
    color: coloursOf("pale_blue").frame,
    flags: {},
  };
  if (title !== undefined) frame.title = title;
  if (color !== undefined) frame.color = coloursOf(color).frame ?? coloursOf("pale_blue").frame;
  if (selection) drawAround(editor, selection, frame);
  const { board } = (known ?? selection) as Pick<Selection, "board">;
  if (!known) board.graph.groups = [...(board.graph.groups ?? []), frame];
  editor.changes.push({ kind: "grouped", title: frame.title, nodes: idsOf({ board, nodes: nodesIn(board, frame) }) });
}

export function ungroup(editor: Editor, { group: name }: Operation): void {
  if (name === undefined) throw new Refusal("invalid_argument", "It needs the group's title.");
  const { board, frame } = findFrame(editor, name);
  board.graph.groups = board.graph.groups?.filter((other) => other !== frame);
  editor.changes.push({ kind: "ungrouped", title: frame.title });
}
