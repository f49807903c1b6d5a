import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { findNotKept } from "../../src/features/canvas/differences.ts";
import { changesBetween, fieldsOf } from "../../src/features/canvas/fields.ts";
import { merge } from "../../src/features/canvas/merge.ts";
import { stepsFor } from "../../src/features/canvas/steps.ts";
import { clashes } from "../../src/features/canvas/theirs.ts";
import { describeNotKept } from "../../src/tools/wording/canvas.ts";

const node = (id, named = { a: 1, b: "x" }) => ({
  id,
  type: "T",
  pos: [0, 0],
  inputs: [{ name: "in" }],
  widgets_values: Object.values(named),
  widgets_values_named: named,
});
const BASE = {
  nodes: [...[1, 2, 3, 4].map((id) => node(id)), { id: 9, type: "inner" }],
  links: [[1, 1, 0, 2, 0, "T"]],
  definitions: { subgraphs: [{ id: "inner", name: "Inner", nodes: [node(7)] }] },
};

function edited(...changes) {
  const document = structuredClone(BASE);
  for (const change of changes) change(document);
  return document;
}

const at = (document, id) => document.nodes.find((each) => each.id === id);
const EDITS = {
  value: (id, n) => (document) => Object.assign(at(document, id), node(id, { a: n, b: "x" })),
  move: (id, n) => (document) => Object.assign(at(document, id), { pos: [n, n] }),
  remove: (id) => (document) => document.nodes.splice(document.nodes.indexOf(at(document, id)), 1),
};
const anEdit = fc.record({ kind: fc.constantFrom(...Object.keys(EDITS)), id: fc.integer({ min: 1, max: 4 }) });

test("a merge holds both edits or refuses: neither is ever dropped", async () => {
  await fc.assert(
    fc.property(anEdit, anEdit, (mine, users) => {
      const [ours, theirs] = [EDITS[mine.kind](mine.id, 5), EDITS[users.kind](users.id, 6)];
      const joined = () => merge(BASE, edited(ours), edited(theirs));
      const removals = [mine, users].filter(({ kind }) => kind === "remove").length;
      if (mine.id !== users.id) expect(joined()).toEqual(edited(ours, theirs));
      else if (removals === 2) expect(joined()).toEqual(edited(ours));
      else if (removals === 1 || mine.kind === users.kind) expect(joined).toThrow(`node ${mine.id}`);
      else
        expect(at(joined(), mine.id)).toMatchObject(
          mine.kind === "move" ? { pos: [5, 5], widgets_values: [6, "x"] } : { pos: [6, 6], widgets_values: [5, "x"] },
        );
    }),
  );
});

test("two new nodes that took one id, or two changes of links, do not merge", () => {
  const add = (type) => edited((document) => document.nodes.push({ ...node(5), type }));
  expect(() => merge(BASE, add("Ours"), add("Theirs"))).toThrow("node 5");
  const link = (target) => edited((document) => document.links.push([2, 1, 0, target, 0, "T"]));
  expect(() => merge(BASE, link(3), link(4))).toThrow("Nothing was changed");
});

test("a click that reorders the nodes is no conflict", () => {
  const joined = merge(
    BASE,
    edited(EDITS.value(1, 5)),
    edited((document) => document.nodes.reverse()),
  );
  expect([joined.nodes.map(({ id }) => id), at(joined, 1).widgets_values]).toEqual([
    [9, 4, 3, 2, 1],
    [5, "x"],
  ]);
});

const changesTo = (document) => changesBetween(fieldsOf(BASE), fieldsOf(document));
const stepsTo = (document) => stepsFor(changesTo(document), BASE, document);

test("values, nodes, links and places become steps, with the node before its links", () => {
  const inner = (document) => EDITS.value(7, 9)(document.definitions.subgraphs[0]);
  const add = (document) => {
    document.nodes.push(node(5));
    document.links = [[2, 1, 0, 5, 0, "T"]];
  };
  expect(stepsTo(edited(EDITS.move(1, 5), EDITS.remove(4), inner, add))).toEqual([
    { path: ["5"], kind: "node", value: node(5) },
    { path: ["4"], kind: "node", was: node(4) },
    { path: ["9", "7"], kind: "value", name: "a", was: 1, value: 9 },
    { path: ["5"], kind: "link", name: "in", value: ["1", 0] },
    { path: ["2"], kind: "link", name: "in", was: ["1", 0] },
    { path: ["1"], kind: "pos", was: [0, 0], value: [5, 5] },
  ]);
});

test("any other change takes a load, so that none is left out", () => {
  const others = [
    EDITS.value(1, { on: true }),
    EDITS.remove(9),
    (document) => at(document, 1).widgets_values.fill(7),
    (document) => Object.assign(at(document, 1), node(1, { a: 2, c: "new", b: "x" })),
    (document) => Object.assign(at(document, 1), { type: "Another" }),
    (document) => Object.assign(at(document, 1), { flags: { pinned: true } }),
    (document) => Object.assign(at(document, 1).inputs[0], { label: "Mine" }),
    (document) => Object.assign(document, { extra: { linkExtensions: [{ id: 1, parentId: 1 }] } }),
    (document) => Object.assign(document.definitions.subgraphs[0], { name: "Renamed" }),
  ];
  for (const other of others) expect(stepsTo(edited(EDITS.value(2, 5), other))).toBeUndefined();
});

test("an edit clashes with the user's change exactly where it would replace it", async () => {
  await fc.assert(
    fc.property(anEdit, anEdit, (mine, users) => {
      const [ours, theirs] = [EDITS[mine.kind](mine.id, 5), EDITS[users.kind](users.id, 6)].map((each) =>
        changesBetween(fieldsOf({ ...BASE, links: [] }), fieldsOf({ ...edited(each), links: [] })),
      );
      const replaces = mine.kind === "remove" ? users.kind === "value" : [mine.kind, "remove"].includes(users.kind);
      expect(clashes(ours, theirs).length > 0).toBe(mine.id === users.id && replaces);
    }),
  );
  const linked = changesTo(edited((document) => document.links.push([2, 3, 0, 4, 0, "T"])));
  for (const id of [3, 4]) expect(clashes(changesTo(edited(EDITS.remove(id))), linked)).toEqual(linked);
});

test("whatever the editor did not keep is named, but not what the user did meanwhile", () => {
  const sent = edited(EDITS.value(1, 5));
  expect(findNotKept(sent, sent)).toEqual([]);
  const notKept = findNotKept(
    sent,
    edited(EDITS.remove(4), (document) => document.links.pop()),
  );
  expect(notKept).toEqual([
    { what: "node", node: "4" },
    { what: "value", node: "1", input: "a", sent: 5, held: 1 },
    { what: "link", node: "2", input: "in", from: "1" },
  ]);
  expect(describeNotKept(notKept)).toContain("node 4 is gone; 1.a is 1, not 5; the link from 1 to 2.in is gone");
  const patched = { base: BASE, before: edited(EDITS.value(2, 8)) };
  expect(findNotKept(sent, edited(EDITS.value(1, 5), EDITS.value(2, 8)), patched)).toEqual([]);
});

test("a lost mode, and a lost link to a subgraph's output, are named with their subgraph", () => {
  const inside = (mode, links) => ({
    nodes: [],
    definitions: { subgraphs: [{ id: "a", name: "Inner", nodes: [{ id: 1, type: "T", mode }], links }] },
  });
  const toOutput = { id: 1, origin_id: 1, origin_slot: 0, target_id: -20, target_slot: 0, type: "T" };
  expect(findNotKept(inside(4, [toOutput]), inside(0, []))).toEqual([
    { what: "mode", node: "1", sent: 4, held: 0, subgraph: "Inner" },
    { what: "link", node: "-20", input: "0", from: "1", subgraph: "Inner" },
  ]);
});
