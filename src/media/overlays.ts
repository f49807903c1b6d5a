// What is drawn over a picture to talk about places in it: a coordinate grid, or a mask.
import type { Size } from "../base/runtime/image.ts";
import type { Drawing } from "./draw.ts";
import type { Mask } from "./mask.ts";
import { openPicture, type Rect } from "./picture.ts";
import { toPng } from "./pixels.ts";

const MOST_LINES = 12;
const FONT_SIZE = 13;
const TINT = [255, 0, 80];

/** The distance between a grid's lines: 1, 2 or 5 times a power of ten. */
function gridStep({ width, height }: Size): number {
  const least = Math.max(1, Math.max(width, height) / MOST_LINES);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
}

/** Lines numbered in the original's pixels, over `part` of it drawn at `size`. */
export function drawGrid(drawing: Drawing, part: Rect, size: Size): void {
  const step = gridStep(part);
  const marks = (start: number, length: number, shown: number): [value: number, at: number][] =>
    Array.from({ length: MOST_LINES + 1 }, (_, index) => (Math.floor(start / step) + index + 1) * step)
      .filter((value) => value < start + length)
      .map((value) => [value, Math.round(((value - start) * shown) / length)]);
  const [columns, rows] = [marks(part.x, part.width, size.width), marks(part.y, part.height, size.height)];
  // A light line beside a dark one shows on any picture.
  for (const [offset, colour] of ["#fffa", "#0008"].entries()) {
    for (const [, x] of columns) drawing.fill({ x: x - offset, y: 0, width: 1, height: size.height }, colour);
    for (const [, y] of rows) drawing.fill({ x: 0, y: y - offset, width: size.width, height: 1 }, colour);
  }
  const label = (value: number, x: number, y: number): void => {
    drawing.fill({ x, y, width: `${value}`.length * FONT_SIZE * 0.6 + 4, height: FONT_SIZE + 3 }, "#000b");
    drawing.text(`${value}`, x + 2, y + FONT_SIZE, FONT_SIZE);
  };
  for (const [value, x] of columns) label(value, x + 1, 0);
  for (const [value, y] of rows) label(value, 0, y + 1);
}

/** Tints a drawing of this size where the mask is. */
export async function drawMask(drawing: Drawing, mask: Mask, size: Size): Promise<void> {
  const tint = new Uint8Array(mask.levels.length * 4);
  mask.levels.forEach((level, at) => {
    tint.set(TINT, at * 4);
    tint[at * 4 + 3] = level * 0.55;
  });
  await drawing.picture({ ...(await openPicture(toPng(tint, mask))), alpha: false }, { x: 0, y: 0, ...size });
}
