// Where a new node goes: beside those that it is linked to, over none, and in no frame but theirs.
import type { GraphNode, Group } from "../document.ts";
import {
  around,
  type Box,
  boxOf,
  frameBox,
  frameHolds,
  GAP,
  moveFrame,
  moveNode,
  offset,
  PADDING,
  type Point,
} from "../layout/boxes.ts";
import { freeCorner } from "../layout/place.ts";
import type { Board } from "./board.ts";
import type { Selection } from "./select.ts";

/** All that stays put. A frame around one of the `neighbours` may be entered, though not over its title. */
export function obstacles({ board, nodes, frames }: Selection, neighbours: GraphNode[] = []): Box[] {
  const moving = new Set<GraphNode | Group>([...nodes, ...frames]);
  const others = [...board.nodes.values()].filter((node) => !moving.has(node));
  const fences = (board.graph.groups ?? [])
    .filter((frame) => !moving.has(frame))
    .map((frame) => {
      const open = neighbours.some((node) => frameHolds(frame, node));
      return open ? { ...frameBox(frame), height: PADDING.top - PADDING.side } : frameBox(frame);
    });
  return [...others.map(boxOf), ...fences];
}

export function extentOf({ nodes, frames }: Selection): Box {
  return around([...nodes.map(boxOf), ...frames.map(frameBox)]);
}

export function shift({ nodes, frames }: Selection, by: Point): void {
  for (const node of nodes) moveNode(node, by);
  for (const frame of frames) moveFrame(frame, by);
}

/** Moves the selection as a whole to the free place nearest to this corner. */
export function settleNear(selection: Selection, { x, y }: Point, neighbours?: GraphNode[]): void {
  const extent = extentOf(selection);
  shift(selection, offset(extent, freeCorner({ ...extent, x, y }, obstacles(selection, neighbours))));
}

export function place(board: Board, node: GraphNode): void {
  const [incoming, outgoing] = [board.into(node), board.outOf(node)];
  const feeders = incoming.map(({ from }) => from.node).sort((a, b) => boxOf(b).x - boxOf(a).x);
  const users = outgoing.map((wire) => wire.node).sort((a, b) => boxOf(a).x - boxOf(b).x);
  const [feeder, user] = [feeders[0], users[0]].map((other) => other && boxOf(other));
  const rest = around([...board.nodes.values()].filter((other) => other !== node).map(boxOf));
  const corner = feeder
    ? { x: feeder.x + feeder.width + GAP.across / 2, y: feeder.y }
    : user
      ? { x: user.x - GAP.across / 2 - boxOf(node).width, y: user.y }
      : { x: rest.x, y: rest.y + rest.height + GAP.down };
  settleNear({ board, nodes: [node], frames: [] }, corner, [...feeders.slice(0, 1), ...users.slice(0, 1)]);
}
