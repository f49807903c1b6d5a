// The operations that only move things: move, align and arrange.
import { Refusal } from "../../base/errors.ts";
import { isController } from "../compile/everywhere.ts";
import type { GraphNode } from "../document.ts";
import { arrange as arrangeNodes } from "../layout/arrange.ts";
import { around, type Box, boxOf, GAP, moveNode, offset, overlap, type Point, TITLE_HEIGHT } from "../layout/boxes.ts";
import { freeCorner } from "../layout/place.ts";
import { leastSize } from "../layout/size.ts";
import { quirkOf } from "../nodes/quirks.ts";
import { graphInside } from "./add.ts";
import { flowsOf } from "./flow.ts";
import { EDGES, type Operation } from "./operations.ts";
import { extentOf, obstacles, shift } from "./place.ts";
import { dropReroutes } from "./reroutes.ts";
import { requireSameWork, workOf } from "./same-work.ts";
import { hasSelection, idsOf, type Selection, select } from "./select.ts";
import type { EditSession } from "./session.ts";

function noteOverlaps(session: EditSession, { graph, nodes }: Selection): void {
  const moved = nodes.slice(0, 100).map((node) => ({ node, box: boxOf(node) }));
  const covered = graph.saved.nodes.filter((node) =>
    moved.some((own) => own.node !== node && overlap(own.box, boxOf(node))),
  );
  if (covered.length) session.changes.push({ kind: "overlapped", nodes: idsOf({ graph, nodes: covered }) });
}

export function move(session: EditSession, operation: Operation): void {
  const { pos, by } = operation;
  if (!pos === !by) throw new Refusal("invalid_argument", "It needs either pos or by.");
  const selection = select(session, operation);
  const [x = 0, y = 0] = pos ?? by ?? [];
  // A node's own `pos` lies below its title bar.
  const corner = extentOf(selection);
  if (selection.groups.length === 0) corner.y += TITLE_HEIGHT;
  shift(selection, pos ? offset(corner, { x, y }) : { x, y });
  session.changes.push({ kind: "moved", nodes: idsOf(selection), relative: !pos, x, y });
  noteOverlaps(session, selection);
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

export function align(session: EditSession, operation: Operation): void {
  const { edge } = operation;
  if (!edge) throw new Refusal("invalid_argument", `It needs an edge: ${EDGES.join(", ")}.`);
  const selection = select(session, operation);
  const axis = edge === "row" ? "x" : "y";
  const all = around(selection.nodes.map(boxOf));
  let previous: Box | undefined;
  for (const node of selection.nodes.toSorted((a, b) => boxOf(a)[axis] - boxOf(b)[axis])) {
    moveNode(node, offset(boxOf(node), ALIGNMENTS[edge](boxOf(node), all, previous)));
    previous = boxOf(node);
  }
  session.changes.push({ kind: "aligned", nodes: idsOf(selection), edge });
  noteOverlaps(session, selection);
}

function everything(session: EditSession, inside: string | undefined): Selection {
  const graph = graphInside(session, inside);
  return { graph, nodes: [...graph.nodes.values()], groups: graph.saved.groups ?? [] };
}

export function arrange(session: EditSession, operation: Operation): void {
  const { view } = session;
  const selection = hasSelection(operation) ? select(session, operation) : everything(session, operation.inside);
  const { graph, nodes, groups } = selection;
  // Only Use Everywhere gives groups a meaning.
  const broadcasts = graph.saved.nodes.some((node) => isController(node) || node.properties?.ue_convert);
  const before = broadcasts ? workOf(view) : undefined;
  const { x, y } = extentOf(selection);
  const fixed = obstacles(selection, nodes);
  const drawnSize = (node: GraphNode): [number, number] =>
    graph.isBoundary(node) || quirkOf(node)?.role === "reroute" ? [0, 0] : leastSize(view, node);
  arrangeNodes(nodes, groups, flowsOf(graph), (size) => freeCorner({ ...size, x, y }, fixed), drawnSize);
  dropReroutes(
    graph.saved,
    new Set(nodes.flatMap((node) => [...graph.into(node), ...graph.outOf(node)]).map(({ id }) => id)),
  );
  const nodeCount = nodes.filter((node) => !graph.isBoundary(node)).length;
  session.changes.push({ kind: "arranged", nodeCount, groupCount: groups.length });
  session.commit();
  if (before) requireSameWork(view, before, (id) => id, "Use Everywhere depends on groups that overlap here.");
}
