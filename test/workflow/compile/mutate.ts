// Seeded damage to a workflow, and everything that the product then does with it.
import { Refusal } from "../../../src/base/errors.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
import { wiringOf } from "../../../src/workflow/edit/connections.ts";
import { readWorkflow, toDocument } from "../../../src/workflow/read.ts";
import { View } from "../../../src/workflow/view.ts";
import { randomEdits, seeded } from "../edit/random-edits.ts";

const JUNK = [null, undefined, -1, 0, 1e9, 2.5, "", "x", "__proto__", true, [], [null], [[]], {}, { 0: 1 }];

function placesIn(value, path = "") {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [
    { owner: value, key, path: `${path}.${key}` },
    ...placesIn(value[key], `${path}.${key}`),
  ]);
}

/** `result` or `refusal`; for anything else, what was damaged and what was thrown. */
export async function outcomeOf(json, catalogue, seed) {
  const { pick } = seeded(seed);
  const copy = structuredClone(json);
  // By kind of place first, so that rare keys are hit as often as common ones.
  const kinds = [...Map.groupBy(placesIn(copy), ({ path }) => path.replace(/\d+/g, "")).values()];
  const damage = Array.from({ length: 1 + (seed % 2) }, () => {
    const { owner, key, path } = pick(pick(kinds));
    owner[key] = structuredClone(pick(JUNK));
    return `${path} = ${JSON.stringify(owner[key])}`;
  });
  try {
    const document = toDocument(readWorkflow(JSON.parse(JSON.stringify(copy))), catalogue);
    compile(document, catalogue);
    for (const node of wiringOf(new View(document, catalogue))) node.describe();
    await Array.fromAsync(randomEdits(document, catalogue, seed, 2));
    return "result";
  } catch (error) {
    return error instanceof Refusal ? "refusal" : `${damage}: ${error.stack.split("\n").slice(0, 3).join(" ")}`;
  }
}
