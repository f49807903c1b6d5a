// Seeded joins of real workflows, and blueprints added to a blank one.
import { sha256 } from "../../../src/base/hash.ts";
import { open as openBlank } from "../../../src/features/library/sources/blank.ts";
import { applyOperations } from "../../../src/workflow/edit/index.ts";
import { parseWorkflow } from "../../../src/workflow/read.ts";
import { corpus } from "./corpus.ts";

export async function joined(host, part, catalogue, op) {
  const document = host ?? (await openBlank("")).file.document;
  return (await applyOperations(document, catalogue, [{ op, workflow_ref: "part" }], new Map([["part", part]])))
    .document;
}

/** A part that has no clear place to be inserted is added. */
export async function* randomJoins(count) {
  // File systems list a folder in different orders, and every machine should try the same pairs.
  const all = corpus("templates")
    .filter(({ complete }) => complete)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const pick = (what) => all[Math.floor((Number.parseInt(sha256(what).slice(0, 8), 16) / 2 ** 32) * all.length)];
  const pairs = Array.from({ length: 2 * count }, (_, seed) => [pick(`host ${seed}`), pick(`part ${seed}`)]);
  let made = 0;
  for (const [first, second] of pairs) {
    const [host, part, { catalogue }] = [parseWorkflow(first.text).document, parseWorkflow(second.text), first];
    const document = await joined(host, part, catalogue, "insert")
      .catch((error) => (error.name === "Refusal" ? joined(host, part, catalogue, "add") : Promise.reject(error)))
      .catch((error) => (/does nothing between/.test(error.message) ? undefined : Promise.reject(error)));
    if (!document) continue;
    yield { name: `${first.name.slice(0, -5)}+${second.name}`, host, part, document, catalogue };
    if (++made === count) return;
  }
}
