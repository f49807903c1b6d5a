// The problems that an edit has brought into a workflow.
import { stringifyJson } from "../../base/json.ts";
import type { Catalogue } from "../catalogue.ts";
import type { Document } from "../document.ts";
import { prepare } from "../parameters/index.ts";
import type { Problem } from "../problem.ts";

async function problemsOf(document: Document, catalogue: Catalogue): Promise<Problem[]> {
  return (await prepare(document, catalogue, { overrides: {}, seeds: "keep" })).problems;
}

const withoutId = ({ code, class_type, input, value }: Problem): string =>
  stringifyJson([code, class_type, input, value]);
const withId = (problem: Problem): string => `${problem.node} ${withoutId(problem)}`;

/** Why a run would be refused now: the reasons that are new, and how many others there already were. */
export async function newProblems(
  before: Document,
  after: Document,
  catalogue: Catalogue,
): Promise<{ added: Problem[]; earlier: number }> {
  const now = await problemsOf(after, catalogue);
  let added = now;
  let old = now.length ? await problemsOf(before, catalogue) : [];
  // Wrapping and unwrapping change ids, so what finds no match on its own node may still have one on another.
  for (const keyOf of [withId, withoutId]) {
    const unmatched = Map.groupBy(old, keyOf);
    added = added.filter((problem) => !unmatched.get(keyOf(problem))?.pop());
    old = [...unmatched.values()].flat();
  }
  return { added, earlier: now.length - added.length };
}
