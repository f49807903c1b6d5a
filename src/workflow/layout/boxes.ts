// Where things are on the canvas.
import type { GraphNode, Group } from "../document.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A node's title bar is drawn above its `pos`. */
export const TITLE_HEIGHT = 30;

export function boxOf({ pos, size }: GraphNode): Box {
  const [x, y] = [pos?.[0] ?? 0, pos?.[1] ?? 0];
  return { x, y: y - TITLE_HEIGHT, width: size?.[0] ?? 200, height: (size?.[1] ?? 100) + TITLE_HEIGHT };
}

/** A node belongs to a frame when its centre lies inside. */
export function frameHolds({ bounding }: Group, node: GraphNode): boolean {
  const { x, y, width, height } = boxOf(node);
  const [across, down] = [x + width / 2 - bounding[0], y + height / 2 - bounding[1]];
  return across >= 0 && across <= bounding[2] && down >= 0 && down <= bounding[3];
}
