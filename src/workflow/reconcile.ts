// A result carries the prompt that ran and an editor workflow, and many tools change only the first.
import type { Catalogue } from "./catalogue.ts";
import { compile } from "./compile/index.ts";
import { type ChangedInput, diffPrompts, pairById } from "./diff.ts";
import type { Document } from "./document.ts";
import { lift } from "./lift.ts";
import type { Problem } from "./problem.ts";
import { isLink, type Prompt } from "./prompt.ts";
import { unwrap } from "./validate/values.ts";
import { setWidget } from "./widgets.ts";

const needsBrowser = (problems: Problem[]): boolean => problems.some(({ code }) => code === "needs_browser");

/** A document that runs `ran`: the author's own with the values put right, or failing that one made from the prompt. */
export function reconcile(document: Document, ran: Prompt, catalogue: Catalogue): Document {
  const { prompt, sources, missingTypes, problems } = compile(document, catalogue, { random: () => 0 });
  // It cannot run or be compared here, and only the author's document says which node packs it needs.
  if (missingTypes.length) return document;
  const stale = staleValues(prompt, ran);
  if (stale?.length === 0 && !needsBrowser(problems)) return document;

  const mended = structuredClone(document);
  for (const { node, input, to } of stale ?? []) {
    const source = sources.get(node)?.get(input);
    if (source) setWidget(mended, catalogue, source, unwrap(to));
  }
  const again = stale && compile(mended, catalogue);
  const agrees = again && staleValues(again.prompt, ran)?.length === 0 && !needsBrowser(again.problems);
  return agrees ? mended : lift(ran, catalogue);
}

/** The values that differ, or undefined when the nodes or their links do. */
function staleValues(compiled: Prompt, ran: Prompt): ChangedInput[] | undefined {
  const stale: ChangedInput[] = [];
  for (const found of diffPrompts(compiled, ran, pairById(compiled, ran))) {
    if (found.change !== "changed" || isLink(found.from) || isLink(found.to)) return undefined;
    // An input that only one side has is the editor's own state, or a default.
    if (found.from !== undefined && found.to !== undefined) stale.push(found);
  }
  return stale;
}
