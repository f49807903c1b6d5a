import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { diffPrompts, pairById } from "../../src/workflow/diff.ts";
import { isLink } from "../../src/workflow/prompt.ts";
import { plain, promptOf } from "./edit/fixtures.ts";

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

function renumbered(prompt, renamed) {
  const relinked = (value) => (isLink(value) ? [renamed(value[0]), value[1]] : value);
  return Object.fromEntries(
    Object.entries(prompt).map(([id, node]) => [renamed(id), { ...node, inputs: mapValues(node.inputs, relinked) }]),
  );
}

test("one changed input is the only difference, however the nodes are renumbered", () => {
  const before = promptOf(plain());
  const inputs = Object.entries(before).flatMap(([id, node]) => Object.keys(node.inputs).map((input) => [id, input]));
  fc.assert(
    fc.property(fc.constantFrom(...inputs), fc.integer({ min: 10, max: 99 }), ([id, input], instance) => {
      const renamed = (old) => `${instance}:${old}`;
      const after = renumbered(before, renamed);
      expect(diffPrompts(before, after)).toEqual([]);
      after[renamed(id)].inputs[input] = "other";
      const { class_type, inputs } = before[id];
      const expected = [
        { change: "changed", node: renamed(id), old_node: id, class_type, input, from: inputs[input], to: "other" },
      ];
      expect(diffPrompts(before, after)).toEqual(expected);
      expect(diffPrompts(before, after, pairById(before, after, renamed))).toEqual(expected);
    }),
  );
});

test("wiring alone is a difference", () => {
  const [before, after] = [promptOf(plain()), promptOf(plain())];
  Object.assign(after[3].inputs, { positive: ["7", 0], negative: ["6", 0] });
  expect(diffPrompts(before, after).map(({ input }) => input)).toEqual(["positive", "negative"]);
});

test("a node of another class under the same id is removed and added", () => {
  const [before, after] = [{ 1: { class_type: "A", inputs: {} } }, { 1: { class_type: "B", inputs: {} } }];
  expect(diffPrompts(before, after, pairById(before, after))).toEqual([
    { change: "added", node: "1", class_type: "B" },
    { change: "removed", node: "1", class_type: "A" },
  ]);
});

test.each([
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, 0],
  [{ __value__: 5 }, 5, 0],
  [["gone", 0], ["gone", 0], 0],
  [{ __value__: ["1", 0] }, ["1", 0], 1],
  ["1", 1, 1],
])("%j against %j makes %d differences", (from, to, count) => {
  const holding = (value) => ({ 1: { class_type: "A", inputs: { value } } });
  expect(diffPrompts(holding(from), holding(to))).toHaveLength(count);
});
