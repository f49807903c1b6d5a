// Lays boxes out in columns from left to right, so that links run forward and nothing overlaps.
import { around, type Box, GAP } from "./boxes.ts";

/** Of the edges into one box, earlier ones come from higher up. */
export type Edge = [from: Box, to: Box];

interface Cell {
  box: Box;
  feeders: Cell[];
  users: Cell[];
  column: number;
  /** For ordering within a column, from the top. */
  row: number;
}

/** Boxes that are linked to nothing, such as notes, are stacked no higher than this or the rest. */
const SHELF_HEIGHT = 900;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const middleOf = ({ box }: Cell): number => box.y + box.height / 2;

/** Feeders first. Groups can feed each other in a circle, which is cut where the fewest links run backward. */
function inFlowOrder(cells: Cell[]): Cell[] {
  const waiting = new Map(cells.map((cell) => [cell, cell.feeders.length]));
  const order: Cell[] = [];
  const take = (cell: Cell): void => void (waiting.delete(cell) && order.push(cell));
  const blocked = (cell: Cell): number => (waiting.get(cell) as number) / (1 + cell.users.length);
  for (const cell of cells) if (cell.feeders.length === 0) take(cell);
  for (let at = 0; at < cells.length; at++) {
    if (at === order.length) take(waiting.keys().reduce((best, cell) => (blocked(cell) < blocked(best) ? cell : best)));
    for (const user of (order[at] as Cell).users) {
      const left = waiting.get(user);
      if (left === 1) take(user);
      else if (left) waiting.set(user, left - 1);
    }
  }
  return order;
}

/** An end goes right after its last feeder, and every other box right before its first user. */
function columnsOf(order: Cell[]): Cell[][] {
  for (const cell of order) cell.column = cell.feeders.reduce((last, { column }) => Math.max(last, column + 1), 0);
  for (const cell of order.toReversed()) {
    const later = cell.users.filter(({ column }) => column > cell.column);
    if (later.length) cell.column = later.reduce((first, { column }) => Math.min(first, column - 1), Infinity);
  }
  return [...Map.groupBy(order, ({ column }) => column)].sort(([a], [b]) => a - b).map(([, cells]) => cells);
}

/** Numbers the cells depth first from the ends, which keeps each branch together and in the order of the inputs. */
function numberRows(order: Cell[]): void {
  const stack = [...order, ...order.filter(({ users }) => users.length === 0).reverse()];
  let row = 0;
  for (let cell = stack.pop(); cell; cell = stack.pop()) {
    if (cell.row >= 0) continue;
    cell.row = row++;
    for (const feeder of cell.feeders.toReversed()) stack.push(feeder);
  }
}

/** Puts each box as near the height that it wants as the others allow: boxes that collide move as one run. */
function stack(column: Cell[], wanted: (cell: Cell) => number): void {
  const runs: { start: number; count: number; tops: number; height: number }[] = [];
  const middles = new Map(column.map((cell) => [cell, wanted(cell)]));
  column.sort((a, b) => (middles.get(a) as number) - (middles.get(b) as number) || a.row - b.row);
  for (const [start, cell] of column.entries()) {
    const { height } = cell.box;
    let run = { start, count: 1, tops: (middles.get(cell) as number) - height / 2, height: height + GAP.down };
    for (let up = runs.at(-1); up && up.tops / up.count + up.height > run.tops / run.count; up = runs.at(-1)) {
      runs.pop();
      const tops = up.tops + run.tops - run.count * up.height;
      run = { start: up.start, count: up.count + run.count, tops, height: up.height + run.height };
    }
    runs.push(run);
  }
  for (const { start, count, tops } of runs) {
    let y = Math.round(tops / count);
    for (const { box } of column.slice(start, start + count)) {
      box.y = y;
      y += Math.ceil(box.height) + GAP.down;
    }
  }
}

function setHeights(columns: Cell[][]): void {
  const placed = new Set<Cell>();
  const beside = (cells: Cell[]): number => mean(cells.filter((cell) => placed.has(cell)).map(middleOf));
  for (const column of columns.toReversed()) {
    stack(column, (cell) => beside(cell.users) || 0);
    for (const cell of column) placed.add(cell);
  }
  // The boxes that feed others are placed by now, so each last box moves level with its feeders.
  for (const column of columns) {
    if (column.every(({ users }) => users.length)) continue;
    stack(column, (cell) => beside(cell.users.length ? cell.users : cell.feeders));
  }
}

function shelve(boxes: Box[], top: number, height: number): Box[][] {
  const shelves: Box[][] = [];
  let y = Infinity;
  for (const box of boxes) {
    if (y + box.height > top + height) {
      shelves.push([]);
      y = top;
    }
    shelves.at(-1)?.push(box);
    box.y = y;
    y += Math.ceil(box.height) + GAP.down;
  }
  return shelves;
}

/** Sets each box's `x` and `y`. */
export function layOut(boxes: Box[], edges: Edge[]): void {
  const cells = new Map(boxes.map((box): [Box, Cell] => [box, { box, feeders: [], users: [], column: -1, row: -1 }]));
  for (const [from, to] of edges) {
    const [feeder, user] = [cells.get(from), cells.get(to)];
    if (!feeder || !user || feeder === user) continue;
    feeder.users.push(user);
    user.feeders.push(feeder);
  }
  const { linked = [], loose = [] } = Object.groupBy(cells.values(), ({ feeders, users }) =>
    feeders.length + users.length ? "linked" : "loose",
  );
  const order = inFlowOrder(linked);
  const columns = columnsOf(order);
  numberRows(order);
  setHeights(columns);

  const boxesOf = (list: Cell[]): Box[] => list.map(({ box }) => box);
  const { y: top, height } = around(boxesOf(linked));
  let x = 0;
  for (const column of [...shelve(boxesOf(loose), top, Math.max(height, SHELF_HEIGHT)), ...columns.map(boxesOf)]) {
    for (const box of column) box.x = x;
    x += Math.ceil(around(column).width) + GAP.across;
  }
}
