// Where a new node goes: beside the nodes that it is linked to, covering no node, and inside no group but theirs.
import type { GraphNode, Group } from "../document.ts";
import {
  around,
  type Box,
  boxOf,
  GAP,
  groupBox,
  groupHolds,
  moveGroup,
  moveNode,
  offset,
  PADDING,
  type Point,
} from "../layout/boxes.ts";
import { freeCorner } from "../layout/place.ts";
import type { EditableGraph } from "./editable-graph.ts";
import type { Selection } from "./select.ts";

/** The boxes that the selection must not cover. Of a group that holds one of the `neighbours`, only the title counts. */
export function obstacles({ graph, nodes, groups }: Selection, neighbours: GraphNode[] = []): Box[] {
  const moving = new Set<GraphNode | Group>([...nodes, ...groups]);
  const others = [...graph.nodes.values()].filter((node) => !moving.has(node));
  const fences = (graph.saved.groups ?? [])
    .filter((group) => !moving.has(group))
    .map((group) => {
      const open = neighbours.some((node) => groupHolds(group, node));
      return open ? { ...groupBox(group), height: PADDING.top - PADDING.side } : groupBox(group);
    });
  return [...others.map(boxOf), ...fences];
}

export function extentOf({ nodes, groups }: Selection): Box {
  return around([...nodes.map(boxOf), ...groups.map(groupBox)]);
}

export function shift({ nodes, groups }: Selection, by: Point): void {
  for (const node of nodes) moveNode(node, by);
  for (const group of groups) moveGroup(group, by);
}

/** Moves the selection as a whole to the free place nearest to this corner. */
export function settleNear(selection: Selection, { x, y }: Point, neighbours?: GraphNode[]): void {
  const extent = extentOf(selection);
  shift(selection, offset(extent, freeCorner({ ...extent, x, y }, obstacles(selection, neighbours))));
}

export function place(graph: EditableGraph, node: GraphNode): void {
  const [incoming, outgoing] = [graph.into(node), graph.outOf(node)];
  const feeders = incoming.map(({ from }) => from.node).sort((a, b) => boxOf(b).x - boxOf(a).x);
  const users = outgoing.map((wire) => wire.node).sort((a, b) => boxOf(a).x - boxOf(b).x);
  const [feeder, user] = [feeders[0], users[0]].map((other) => other && boxOf(other));
  const rest = around([...graph.nodes.values()].filter((other) => other !== node).map(boxOf));
  const corner = feeder
    ? { x: feeder.x + feeder.width + GAP.across / 2, y: feeder.y }
    : user
      ? { x: user.x - GAP.across / 2 - boxOf(node).width, y: user.y }
      : { x: rest.x, y: rest.y + rest.height + GAP.down };
  settleNear({ graph, nodes: [node], groups: [] }, corner, [...feeders.slice(0, 1), ...users.slice(0, 1)]);
}
