// Arranges nodes and their groups. Each group is laid out on its own, and then moves as one box among the rest.
import type { GraphNode, Group } from "../document.ts";
import {
  around,
  type Box,
  boxOf,
  centreOf,
  encloses,
  groupBoundsAround,
  groupBox,
  isCollapsed,
  moveNode,
  offset,
  type Point,
  TITLE_HEIGHT,
} from "./boxes.ts";
import { type Edge, layOut } from "./columns.ts";

export type Flow = [from: GraphNode, to: GraphNode];

interface Block {
  box: Box;
  node?: GraphNode;
  group?: Group;
  depth: number;
  parent?: Block;
  children: Block[];
  edges: Edge[];
}

/** The editor draws a group's title at this size unless the group says otherwise. */
const FRAME_FONT = 24;

function addTo(parent: Block, own: Pick<Block, "box" | "node" | "group">): Block {
  const block = { ...own, depth: parent.depth + 1, parent, children: [], edges: [] };
  parent.children.push(block);
  return block;
}

/** A link between two groups' nodes is an edge between the groups. */
function addEdge(from: Block, to: Block): void {
  let [a, b] = [from, to];
  while (a.parent && b.parent && a.parent !== b.parent) [a, b] = a.depth > b.depth ? [a.parent, b] : [a, b.parent];
  a.parent?.edges.push([a.box, b.box]);
}

/** Leaves each child's box relative to the block's own corner. */
function measure(block: Block): void {
  const { children, group, box } = block;
  if (children.length === 0) return;
  children.forEach(measure);
  const boxes = children.map((child) => child.box);
  layOut(boxes, block.edges);
  const inner = around(boxes);
  const [x, y, width, height] = group ? groupBoundsAround(inner) : [inner.x, inner.y, inner.width, inner.height];
  for (const child of boxes) Object.assign(child, offset({ x, y }, child));
  const title = group ? 0.55 * (Number(group.font_size) || FRAME_FONT) * String(group.title).length : 0;
  Object.assign(box, { width: Math.max(width, Math.ceil(title)), height });
}

function settle({ box, node, group, children }: Block, { x, y }: Point): void {
  if (node) moveNode(node, offset(boxOf(node), { x, y }));
  if (group) group.bounding = [x, y, box.width, box.height];
  for (const child of children) settle(child, { x: x + child.box.x, y: y + child.box.y });
}

/** The room that a node takes, which is more than its saved size if the editor will grow it. */
function roomFor(node: GraphNode, [width, height]: [number, number]): Box {
  const box = boxOf(node);
  if (isCollapsed(node)) return box;
  return { ...box, width: Math.max(box.width, width), height: Math.max(box.height, height + TITLE_HEIGHT) };
}

/** Each node stays in the smallest group that held it. `cornerFor` chooses where the whole goes, given its size. */
export function arrange(
  nodes: GraphNode[],
  groups: Group[],
  flows: Flow[],
  cornerFor: (size: Box) => Point,
  leastSize: (node: GraphNode) => [number, number] = () => [0, 0],
): void {
  const root: Block = { box: around([]), depth: 0, children: [], edges: [] };
  const groupd: Block[] = [];
  const holder = (box: Box): Block => groupd.findLast((block) => encloses(block.box, box)) ?? root;
  const area = ({ bounding }: Group): number => bounding[2] * bounding[3];
  for (const group of groups.toSorted((a, b) => area(b) - area(a))) {
    groupd.push(addTo(holder(groupBox(group)), { box: groupBox(group), group }));
  }
  const blocks = new Map(
    nodes.map((node) => [node, addTo(holder(centreOf(boxOf(node))), { box: roomFor(node, leastSize(node)), node })]),
  );
  for (const [from, to] of flows) {
    const [a, b] = [blocks.get(from), blocks.get(to)];
    if (a && b) addEdge(a, b);
  }
  measure(root);
  settle(root, cornerFor(root.box));
}
