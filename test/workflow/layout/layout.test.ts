import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { boxOf, groupBox, groupHolds, overlap } from "../../../src/workflow/layout/boxes.ts";
import { layOut } from "../../../src/workflow/layout/columns.ts";
import { freeCorner } from "../../../src/workflow/layout/place.ts";
import { edit } from "../edit/apply.ts";
import { nodeOf, plain } from "../edit/fixtures.ts";
import { overlaps } from "../edit/invariants.ts";

const side = fc.integer({ min: 10, max: 600 });
const spot = fc.integer({ min: -900, max: 900 });
const box = fc.record({ x: spot, y: spot, width: side, height: side });
const members = ({ nodes }, group) => nodes.filter((node) => groupHolds(group, node)).map(({ id }) => id);

test("no boxes overlap, and without a cycle every edge runs to the right", async () => {
  const pairs = fc.array(fc.tuple(fc.nat(24), fc.nat(24)), { maxLength: 50 });
  await fc.assert(
    fc.property(fc.array(box, { minLength: 25, maxLength: 25 }), pairs, fc.boolean(), (boxes, indexes, cycles) => {
      const edges = indexes.filter(([a, b]) => cycles || a < b).map((pair) => pair.map((index) => boxes[index]));
      layOut(boxes, edges);
      expect(boxes.filter((a) => !Number.isFinite(a.y) || boxes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
      if (!cycles) expect(edges.filter(([from, to]) => from.x + from.width >= to.x)).toEqual([]);
    }),
  );
});

test("a free corner touches nothing", async () => {
  await fc.assert(
    fc.property(box, fc.array(box, { maxLength: 30 }), (wanted, others) => {
      const placed = { ...wanted, ...freeCorner(wanted, others) };
      expect(others.filter((other) => overlap(other, placed))).toEqual([]);
    }),
  );
});

test("arrange keeps each group's nodes, and puts no other in it", async () => {
  const { document } = await edit(plain(), { op: "group", nodes: ["4", "9"], title: "Ends" }, { op: "arrange" });
  expect(document.groups.map((group) => members(document, group))).toEqual([
    [6, 7],
    [4, 9],
  ]);
  expect([overlaps(document), overlap(...document.groups.map(groupBox))]).toEqual([[], false]);
});

test("arranging some nodes leaves the rest", async () => {
  const { document } = await edit(plain(), { op: "arrange", nodes: ["4", "5", "8"] });
  for (const id of [3, 6, 7, 9]) expect(nodeOf(document, id).pos).toEqual(nodeOf(plain(), id).pos);
  expect(overlaps(document)).toEqual([]);
});

test("a group moves with its nodes, is renamed, and leaves them behind when removed", async () => {
  const moved = await edit(
    plain(),
    { op: "move", group: "Prompts", pos: [0, 2000] },
    { op: "group", group: "Prompts", title: "Words", color: "red" },
  );
  expect(moved.document.groups).toMatchObject([{ title: "Words", color: "#A88", bounding: [0, 2000, 440, 470] }]);
  expect(members(moved.document, moved.document.groups[0])).toEqual([6, 7]);
  const { document } = await edit(moved.document, { op: "ungroup", group: "Words" });
  expect([document.groups, document.nodes]).toEqual([[], moved.document.nodes]);
});

test("align lines nodes up, and says when it covers one", async () => {
  const { document } = await edit(plain(), { op: "align", nodes: ["4", "8", "9"], edge: "bottom" });
  expect(new Set([4, 8, 9].map((id) => boxOf(nodeOf(document, id))).map(({ y, height }) => y + height)).size).toBe(1);
  expect((await edit(plain(), { op: "align", nodes: ["6", "7"], edge: "top" })).said).toContain("Overlapped now: 6, 7");
});
