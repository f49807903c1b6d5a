import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { patchBetween, patched } from "../../src/features/runs/editor/patch.ts";

const id = fc.constantFrom("1", "2", "3", "4:5");
const value = fc.oneof(fc.integer(), fc.string(), fc.constant(null), fc.tuple(id, fc.nat(1)));
const plain = { noNullPrototype: true };
const inputs = fc.dictionary(fc.constantFrom("a", "b", "c"), value, plain);
const prompt = fc.dictionary(id, fc.record({ class_type: fc.constantFrom("A", "B"), inputs }, plain), plain);

test("a stored patch turns our prompt into the editor's, and leaves ours as it was", () => {
  const property = fc.property(prompt, prompt, (ours, theirs) => {
    const before = structuredClone(ours);
    const stored = JSON.parse(JSON.stringify(patchBetween(ours, theirs, () => false)));
    expect([patched(ours, stored), ours]).toEqual([theirs, before]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
