// Where things are on the canvas.
import type { GraphNode, Group } from "../document.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** A node's title bar is drawn above its `pos`. */
export const TITLE_HEIGHT = 30;
export const GAP = { across: 80, down: 40 } as const;
/** Between a group and its nodes. The group's title takes the top. */
export const PADDING = { side: 20, top: 60 } as const;

/** Zero for what a damaged file holds in a number's place. */
function finite(value: unknown): number {
  return Number.isFinite(Number(value)) ? Number(value) : 0;
}

export function isCollapsed({ flags }: GraphNode): boolean {
  return Boolean((flags as { collapsed?: boolean } | undefined)?.collapsed);
}

export function boxOf(node: GraphNode): Box {
  const { pos, size, title, type } = node;
  const [x, y, width] = [finite(pos?.[0]), finite(pos?.[1]) - TITLE_HEIGHT, finite(size?.[0] ?? 200)];
  if (!isCollapsed(node)) return { x, y, width, height: finite(size?.[1] ?? 100) + TITLE_HEIGHT };
  return { x, y, width: Math.min(width, 60 + 8 * String(title ?? type).length), height: TITLE_HEIGHT };
}

export function groupBox({ bounding }: Group): Box {
  return { x: finite(bounding[0]), y: finite(bounding[1]), width: finite(bounding[2]), height: finite(bounding[3]) };
}

export function moveNode(node: GraphNode, by: Point): void {
  const { x, y } = boxOf(node);
  node.pos = [x + by.x, y + TITLE_HEIGHT + by.y];
}

export function moveGroup(group: Group, by: Point): void {
  const { x, y, width, height } = groupBox(group);
  group.bounding = [x + by.x, y + by.y, width, height];
}

export function offset(from: Point, to: Point): Point {
  return { x: to.x - from.x, y: to.y - from.y };
}

/** The smallest box around all of these. */
export function around(boxes: Box[]): Box {
  if (boxes.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const least = (edge: (box: Box) => number): number => boxes.reduce((min, box) => Math.min(min, edge(box)), Infinity);
  const [x, y] = [least((box) => box.x), least((box) => box.y)];
  return { x, y, width: -least((box) => -box.x - box.width) - x, height: -least((box) => -box.y - box.height) - y };
}

/** The bounds of a group that is drawn around this box. */
export function groupBoundsAround({ x, y, width, height }: Box): Group["bounding"] {
  return [x - PADDING.side, y - PADDING.top, width + 2 * PADDING.side, height + PADDING.top + PADDING.side];
}

export function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function encloses(outer: Box, { x, y, width, height }: Box): boolean {
  return x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;
}

export function centreOf({ x, y, width, height }: Box): Box {
  return { x: x + width / 2, y: y + height / 2, width: 0, height: 0 };
}

/** A node belongs to a group when its centre lies inside. */
export function groupHolds(group: Group, node: GraphNode): boolean {
  return encloses(groupBox(group), centreOf(boxOf(node)));
}
