// Lays nodes out from left to right, each a column before the first node that it feeds.
import type { GraphNode, Link } from "../document.ts";
import { boxOf, TITLE_HEIGHT } from "./boxes.ts";

export const GAP = { across: 80, down: 40 } as const;

/** A size that shows every slot and widget. */
export function fittingSize(slots: number, widgets: number, textBoxes: number): [number, number] {
  return [textBoxes > 0 ? 400 : 300, 10 + slots * 20 + widgets * 24 + textBoxes * 120];
}

/** Columns from last to first. Nodes that feed the same one stay together, in the order of its inputs. */
function columnsOf(nodes: GraphNode[], links: Link[]): GraphNode[][] {
  const byId = new Map(nodes.map((node) => [String(node.id), node]));
  const inside = links.filter((link) => byId.has(String(link.origin_id)) && byId.has(String(link.target_id)));
  const feeding = Map.groupBy(
    inside.toSorted((a, b) => a.target_slot - b.target_slot),
    (link) => String(link.target_id),
  );
  const waiting = new Map<string, number>();
  for (const { origin_id } of inside) waiting.set(String(origin_id), (waiting.get(String(origin_id)) ?? 0) + 1);

  const columns: GraphNode[][] = [];
  let column = nodes.filter(({ id }) => !waiting.has(String(id)));
  while (column.length > 0) {
    columns.push(column);
    column = column
      .flatMap(({ id }) => feeding.get(String(id)) ?? [])
      .flatMap(({ origin_id }) => {
        const left = (waiting.get(String(origin_id)) as number) - 1;
        waiting.set(String(origin_id), left);
        return left === 0 ? (byId.get(String(origin_id)) as GraphNode) : [];
      });
  }
  const inCycles = nodes.filter(({ id }) => waiting.get(String(id)));
  return inCycles.length > 0 ? [...columns, inCycles] : columns;
}

/** Sets each node's `pos`, from this top left corner on, so that none overlaps another. */
export function arrangeInColumns(nodes: GraphNode[], links: Link[], left = 0, top = 0): void {
  let x = left;
  for (const column of columnsOf(nodes, links).reverse()) {
    let [y, width] = [top, 0];
    for (const node of column) {
      node.pos = [x, y + TITLE_HEIGHT];
      const box = boxOf(node);
      y += box.height + GAP.down;
      width = Math.max(width, box.width);
    }
    x += width + GAP.across;
  }
}
