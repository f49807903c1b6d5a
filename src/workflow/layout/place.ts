// Finding room for something new without moving what is there.
import { type Box, GAP, type Point } from "./boxes.ts";

const MARGIN = GAP.down / 2;
/** How many of the nearest obstacles are tried as something to put the box beside. */
const NEIGHBOURS = 16;

/** The free height nearest to the box's own, if it keeps its `x`. */
function freeHeight({ x, y, width, height }: Box, obstacles: Box[]): number {
  const blocked = obstacles
    .filter((other) => other.x - MARGIN < x + width && x < other.x + other.width + MARGIN)
    .map((other) => [other.y - MARGIN - height, other.y + other.height + MARGIN] as const)
    .sort(([a], [b]) => a - b);
  let [above, below] = [y, -Infinity];
  for (const [start, end] of blocked) {
    if (start >= below && start >= y) break;
    if (start >= below) above = start;
    below = Math.max(below, end);
  }
  if (below <= y) return y;
  return y - above < below - y ? above : below;
}

/** The corner nearest to the wanted box's own at which it touches no obstacle. */
export function freeCorner(wanted: Box, obstacles: Box[]): Point {
  const distance = ({ x, y }: Point): number => Math.hypot(x - wanted.x, y - wanted.y);
  const sides = obstacles
    .map((box) => ({ box, far: distance(box) }))
    .sort((a, b) => a.far - b.far)
    .slice(0, NEIGHBOURS)
    .flatMap(({ box }) => [box.x, box.x + box.width + MARGIN, box.x - MARGIN - wanted.width]);
  return [...new Set([wanted.x, ...sides].map(Math.round))]
    .map((x) => ({ x, y: Math.round(freeHeight({ ...wanted, x }, obstacles)) }))
    .reduce((best, corner) => (distance(corner) < distance(best) ? corner : best));
}
