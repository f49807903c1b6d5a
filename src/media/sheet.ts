// Several pictures as one, each above its label.
import type { Size } from "../base/runtime/image.ts";
import { clip } from "../base/text.ts";
import { Drawing } from "./draw.ts";
import { openPicture, type Picture, shrunk } from "./picture.ts";
import { encodeWithin, type Preview } from "./preview.ts";

export interface Cell {
  /** A cell without one is left dark, and its label should say why. */
  image?: Uint8Array | undefined;
  label: string[];
}

export interface SheetOptions {
  maxBytes: number;
  /** By default, whatever comes nearest to a square. */
  columns?: number | undefined;
}

/** Vision models scale anything larger down to about this. */
const SHEET_SIDE = 1568;
const LARGEST_CELL = 512;
/** Room for a label under a tiny picture. */
const NARROWEST_CELL = 144;
const GAP = 6;
const FONT_SIZE = 14;
const LINE_HEIGHT = 18;
const LETTER_WIDTH = FONT_SIZE * 0.6;
const LABEL_LINES = 6;

/** Long lines are wrapped, since swept prompts often differ only near their end. A word is cut only if no line holds it. */
export function wrap(label: string[], width: number): string[] {
  const letters = Math.floor(width / LETTER_WIDTH);
  const linesEach = Math.max(1, Math.floor(LABEL_LINES / label.length));
  const piece = new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S.{0,${letters - 2}}[=/_,-]|\\S{1,${letters}}`, "gsu");
  return label.flatMap((line) => {
    const pieces = (line.match(piece) ?? []).map((each) => each.trim());
    return pieces.length > linesEach
      ? [...pieces.slice(0, linesEach - 1), clip(pieces.slice(linesEach - 1).join(" "), letters)]
      : pieces;
  });
}

/** Under a tiny picture, a cell is as wide as its label's longest word, where the sheet has room for that. */
function labelWidth(cells: Cell[], side: number): number {
  const words = cells.flatMap(({ label }) => label.flatMap((line) => line.split(/\s/)));
  const longest = words.reduce((most, word) => Math.max(most, word.length), 0);
  return Math.min(side, Math.max(NARROWEST_CELL, Math.floor(longest * LETTER_WIDTH) + 1));
}

export async function contactSheet(cells: Cell[], options: SheetOptions): Promise<Preview> {
  const pictures = await Promise.all(cells.map(({ image }) => image && openPicture(image).catch(() => undefined)));
  const columns = options.columns ?? Math.ceil(Math.sqrt(cells.length));
  const rows = Math.ceil(cells.length / columns);
  const side = Math.min(LARGEST_CELL, Math.max(NARROWEST_CELL, Math.floor(SHEET_SIDE / Math.max(columns, rows)) - GAP));
  const sizeOf = (picture: Picture | undefined): Size => (picture ? shrunk(picture, side) : { width: 0, height: 0 });
  const width = Math.max(labelWidth(cells, side), ...pictures.map((picture) => sizeOf(picture).width));
  const height = Math.max(LINE_HEIGHT, ...pictures.map((picture) => sizeOf(picture).height));
  const labels = cells.map(({ label }) => wrap(label, width));
  const rowHeight = height + Math.max(...labels.map((lines) => lines.length)) * LINE_HEIGHT + 2 * GAP;
  const sheet = { width: columns * (width + GAP) + GAP, height: rows * rowHeight + GAP };

  const drawing = new Drawing();
  for (const [index, lines] of labels.entries()) {
    const x = GAP + (index % columns) * (width + GAP);
    const y = GAP + Math.floor(index / columns) * rowHeight;
    const picture = pictures[index];
    const size = sizeOf(picture);
    const unreadable = (): void => drawing.text("cannot be shown", x, y + height, FONT_SIZE);
    if (picture) await drawing.paste(picture, { x, y: y + height - size.height, ...size }).catch(unreadable);
    else if (cells[index]?.image) unreadable();
    for (const [row, line] of lines.entries()) drawing.text(line, x, y + height + (row + 1) * LINE_HEIGHT, FONT_SIZE);
  }
  return encodeWithin(await drawing.render(sheet, "#222"), sheet, options.maxBytes);
}
