// Arranges nodes and their frames. Each frame is laid out on its own, and then moves as one box among the rest.
import type { GraphNode, Group } from "../document.ts";
import {
  around,
  type Box,
  boxOf,
  centreOf,
  encloses,
  frameBox,
  framing,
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
  frame?: Group;
  depth: number;
  parent?: Block;
  children: Block[];
  edges: Edge[];
}

/** The editor draws a frame's title at this size unless the frame says otherwise. */
const FRAME_FONT = 24;

function addTo(parent: Block, own: Pick<Block, "box" | "node" | "frame">): Block {
  const block = { ...own, depth: parent.depth + 1, parent, children: [], edges: [] };
  parent.children.push(block);
  return block;
}

/** A link between two frames' nodes is an edge between the frames. */
function addEdge(from: Block, to: Block): void {
  let [a, b] = [from, to];
  while (a.parent && b.parent && a.parent !== b.parent) [a, b] = a.depth > b.depth ? [a.parent, b] : [a, b.parent];
  a.parent?.edges.push([a.box, b.box]);
}

/** Leaves each child's box relative to the block's own corner. */
function measure(block: Block): void {
  const { children, frame, box } = block;
  if (children.length === 0) return;
  children.forEach(measure);
  const boxes = children.map((child) => child.box);
  layOut(boxes, block.edges);
  const inner = around(boxes);
  const [x, y, width, height] = frame ? framing(inner) : [inner.x, inner.y, inner.width, inner.height];
  for (const child of boxes) Object.assign(child, offset({ x, y }, child));
  const title = frame ? 0.55 * (Number(frame.font_size) || FRAME_FONT) * String(frame.title).length : 0;
  Object.assign(box, { width: Math.max(width, Math.ceil(title)), height });
}

function settle({ box, node, frame, children }: Block, { x, y }: Point): void {
  if (node) moveNode(node, offset(boxOf(node), { x, y }));
  if (frame) frame.bounding = [x, y, box.width, box.height];
  for (const child of children) settle(child, { x: x + child.box.x, y: y + child.box.y });
}

/** The room that a node takes, which is more than its saved size if the editor will grow it. */
function roomFor(node: GraphNode, [width, height]: [number, number]): Box {
  const box = boxOf(node);
  if (isCollapsed(node)) return box;
  return { ...box, width: Math.max(box.width, width), height: Math.max(box.height, height + TITLE_HEIGHT) };
}

/** Each node stays in the smallest frame that held it. `cornerFor` chooses where the whole goes, given its size. */
export function arrange(
  nodes: GraphNode[],
  frames: Group[],
  flows: Flow[],
  cornerFor: (size: Box) => Point,
  leastSize: (node: GraphNode) => [number, number] = () => [0, 0],
): void {
  const root: Block = { box: around([]), depth: 0, children: [], edges: [] };
  const framed: Block[] = [];
  const holder = (box: Box): Block => framed.findLast((block) => encloses(block.box, box)) ?? root;
  const area = ({ bounding }: Group): number => bounding[2] * bounding[3];
  for (const frame of frames.toSorted((a, b) => area(b) - area(a))) {
    framed.push(addTo(holder(frameBox(frame)), { box: frameBox(frame), frame }));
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
