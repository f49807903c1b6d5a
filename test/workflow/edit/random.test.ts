import { expect, test } from "bun:test";
import { parseJson } from "../../../src/base/json.ts";
import { freshText, savedJson } from "../../../src/features/editing/save-text.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
import { applyOperations } from "../../../src/workflow/edit/index.ts";
import { liftForEditor } from "../../../src/workflow/for-editor.ts";
import { lift } from "../../../src/workflow/lift.ts";
import { parseWorkflow } from "../../../src/workflow/read.ts";
import { describeShared } from "../../support/needs.ts";
import { wholeCorpus } from "./corpus.ts";
import { catalogue, nested, plain, twins } from "./fixtures.ts";
import { linkFaults, overlaps, workOf } from "./invariants.ts";
import { randomEdits } from "./random-edits.ts";

/** Gives the operations that were applied. */
async function checkEdits(name, start, classes, seed, count) {
  const applied = [];
  const known = linkFaults(start).length;
  let before = start;
  for await (const { operation, document } of randomEdits(start, classes, seed, count)) {
    const step = `${name}: ${JSON.stringify(operation)}`;
    if (known === 0) expect(linkFaults(document), step).toEqual([]);
    if (["arrange", "pack", "unpack"].includes(operation.op))
      expect(workOf(document, classes), step).toEqual(workOf(before, classes));
    applied.push(operation.op);
    before = document;
  }
  return applied;
}

test("random edits keep links in order, and reorganising keeps the work", async () => {
  const applied = [];
  for (let seed = 1; seed <= 45; seed++)
    applied.push(...(await checkEdits(seed, [plain, nested, twins][seed % 3](), catalogue, seed, 15)));
  expect(new Set(applied).size).toBe(13);
});

describeShared("editing real workflows", () => {
  test("loading and saving changes no value", async () => {
    for (const { name, text, catalogue } of wholeCorpus()) {
      const file = parseWorkflow(text);
      const { document } = await applyOperations(file.document, catalogue, []);
      expect(parseJson(freshText(savedJson(document, catalogue, file, "ui"))), name).toEqual(parseJson(text));
    }
  });

  test("a lifted prompt compiles back to itself", () => {
    const complete = wholeCorpus().filter((entry) => entry.complete);
    expect(complete.length).toBeGreaterThan(600);
    for (const { name, expected, catalogue } of complete) {
      for (const document of [lift(expected, catalogue), liftForEditor(expected, catalogue)]) {
        expect(compile(document, catalogue).prompt, name).toEqual(expected);
      }
    }
  });

  test("random edits keep links in order, and reorganising keeps the work", async () => {
    let count = 0;
    for (const [seed, { name, text, catalogue }] of wholeCorpus().entries()) {
      count += (await checkEdits(name, parseWorkflow(text).document, catalogue, seed + 1, 3)).length;
    }
    expect(count).toBeGreaterThan(2400);
  });

  test("every one can be arranged without overlaps", async () => {
    for (const { name, text, catalogue } of wholeCorpus()) {
      const { document } = await applyOperations(parseWorkflow(text).document, catalogue, [{ op: "arrange" }]);
      expect(overlaps(document), name).toEqual([]);
    }
  });
});
