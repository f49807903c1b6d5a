// The operations that only move things: move, align and arrange.
import { Refusal } from "../../base/errors.ts";
import { isController } from "../compile/everywhere.ts";
import type { GraphNode } from "../document.ts";
import { arrange as arrangeNodes } from "../layout/arrange.ts";
import { around, type Box, boxOf, GAP, moveNode, offset, overlap, type Point, TITLE_HEIGHT } from "../layout/boxes.ts";
import { freeCorner } from "../layout/place.ts";
import { leastSize } from "../layout/size.ts";
import { quirkOf } from "../nodes/quirks.ts";
import { boardInside } from "./add.ts";
import type { Editor } from "./editor.ts";
import { flowsOf } from "./flow.ts";
import { EDGES, type Operation } from "./operations.ts";
import { extentOf, obstacles, shift } from "./place.ts";
import { dropBends } from "./reroutes.ts";
import { requireSameWork, workOf } from "./same-work.ts";
import { hasSelection, idsOf, type Selection, select } from "./select.ts";

function noteOverlaps(editor: Editor, { board, nodes }: Selection): void {
  const moved = nodes.slice(0, 100).map((node) => ({ node, box: boxOf(node) }));
  const covered = board.graph.nodes.filter((node) =>
    moved.some((own) => own.node !== node && overlap(own.box, boxOf(node))),
  );
  if (covered.length) editor.changes.push({ kind: "overlapped", nodes: idsOf({ board, nodes: covered }) });
}

export function move(editor: Editor, operation: Operation): void {
  const { pos, by } = operation;
  if (!pos === !by) throw new Refusal("invalid_argument", "It needs either pos or by.");
  const selection = select(editor, operation);
  const [x = 0, y = 0] = pos ?? by ?? [];
  // A node's own `pos` lies below its title bar.
  const corner = extentOf(selection);
  if (selection.frames.length === 0) corner.y += TITLE_HEIGHT;
  shift(selection, pos ? offset(corner, { x, y }) : { x, y });
  editor.changes.push({ kind: "moved", nodes: idsOf(selection), relative: !pos, x, y });
  noteOverlaps(editor, selection);
}

/** Where a box goes, given the box around all and the box before it in line. */
const ALIGNMENTS: Record<(typeof EDGES)[number], (box: Box, all: Box, previous?: Box) => Point> = {
  left: (box, all) => ({ x: all.x, y: box.y }),
  right: (box, all) => ({ x: all.x + all.width - box.width, y: box.y }),
  top: (box, all) => ({ x: box.x, y: all.y }),
  bottom: (box, all) => ({ x: box.x, y: all.y + all.height - box.height }),
  row: (_, all, previous) => ({ x: previous ? previous.x + previous.width + GAP.down : all.x, y: all.y }),
  column: (_, all, previous) => ({ x: all.x, y: previous ? previous.y + previous.height + GAP.down : all.y }),
};

export function align(editor: Editor, operation: Operation): void {
  const { edge } = operation;
  if (!edge) throw new Refusal("invalid_argument", `It needs an edge: ${EDGES.join(", ")}.`);
  const selection = select(editor, operation);
  const axis = edge === "row" ? "x" : "y";
  const all = around(selection.nodes.map(boxOf));
  let previous: Box | undefined;
  for (const node of selection.nodes.toSorted((a, b) => boxOf(a)[axis] - boxOf(b)[axis])) {
    moveNode(node, offset(boxOf(node), ALIGNMENTS[edge](boxOf(node), all, previous)));
    previous = boxOf(node);
  }
  editor.changes.push({ kind: "aligned", nodes: idsOf(selection), edge });
  noteOverlaps(editor, selection);
}

function everything(editor: Editor, inside: string | undefined): Selection {
  const board = boardInside(editor, inside);
  return { board, nodes: [...board.nodes.values()], frames: board.graph.groups ?? [] };
}

export function arrange(editor: Editor, operation: Operation): void {
  const { view } = editor;
  const selection = hasSelection(operation) ? select(editor, operation) : everything(editor, operation.inside);
  const { board, nodes, frames } = selection;
  // Only Use Everywhere gives frames a meaning.
  const broadcasts = board.graph.nodes.some((node) => isController(node) || node.properties?.ue_convert);
  const before = broadcasts ? workOf(view) : undefined;
  const { x, y } = extentOf(selection);
  const fixed = obstacles(selection, nodes);
  const drawnSize = (node: GraphNode): [number, number] =>
    board.isBoundary(node) || quirkOf(node)?.role === "reroute" ? [0, 0] : leastSize(view, node);
  arrangeNodes(nodes, frames, flowsOf(board), (size) => freeCorner({ ...size, x, y }, fixed), drawnSize);
  dropBends(
    board.graph,
    new Set(nodes.flatMap((node) => [...board.into(node), ...board.outOf(node)]).map(({ id }) => id)),
  );
  const nodeCount = nodes.filter((node) => !board.isBoundary(node)).length;
  editor.changes.push({ kind: "arranged", nodeCount, groupCount: frames.length });
  editor.commit();
  if (before) requireSameWork(view, before, (id) => id, "Use Everywhere depends on groups that overlap here.");
}
