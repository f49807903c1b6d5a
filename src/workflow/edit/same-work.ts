// Wrapping, unwrapping and arranging must not change the prompt that a workflow sends. This checks that they did not.
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { type Compiled, compile } from "../compile/index.ts";
import { type Difference, diffPrompts, pairById } from "../diff.ts";
import type { View } from "../view.ts";
import { plain } from "./ports.ts";

/** From a node's prompt id before to its id after. */
export type Renaming = (id: string) => string;

const FIXED = { now: new Date(0), random: () => 0 };

export function workOf({ document, catalogue }: View): Compiled {
  return compile(document, catalogue, FIXED);
}

export function changedWork(
  { prompt: before }: Compiled,
  { prompt: after }: Compiled,
  renamed: Renaming,
): Difference[] {
  return diffPrompts(before, after, pairById(before, after, renamed));
}

export function requireSameWork(view: View, before: Compiled, renamed: Renaming, advice: string): void {
  // A refused edit is not saved, so nodes are named by the ids that they still have in the file.
  const places = changedWork(before, workOf(view), renamed).map((found) =>
    found.change === "changed" ? `${found.old_node ?? found.node}.${plain(found.input)}` : found.node,
  );
  if (places.length === 0) return;
  throw new Refusal("unsupported", `That would change what runs, at ${listSome(places, 6)}. ${advice}`);
}
