import { expect } from "bun:test";
import { describeChange } from "../../../src/tools/wording/edits.ts";
import { applyOperations } from "../../../src/workflow/edit/index.ts";
import { catalogue, promptOf } from "./fixtures.ts";
import { linkFaults } from "./invariants.ts";

/** Also checks that the original is untouched and that the result's links are in order. */
export async function edit(start, ...operations) {
  const copy = structuredClone(start);
  const { document, changes } = await applyOperations(start, catalogue, operations);
  expect(start).toEqual(copy);
  expect(linkFaults(document)).toEqual([]);
  const prompt = promptOf(document);
  return { document, prompt, said: changes.map(describeChange).join("\n"), inputs: (id) => prompt[id].inputs };
}

export const refusal = (start, ...operations) =>
  applyOperations(start, catalogue, operations).then(
    () => "it was not refused",
    (error) => (error.name === "Refusal" ? error.message : Promise.reject(error)),
  );
