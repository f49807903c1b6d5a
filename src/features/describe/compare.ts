// How two workflows differ in what they would run. Layout, titles and notes do not count.

import { quote } from "../../base/text.ts";
import { isSame } from "../../workflow/parameters/coerce.ts";
import { Draft } from "../../workflow/parameters/draft.ts";
import { isLink, type Prompt, type PromptNode } from "../../workflow/prompt.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { type Loaded, withLoaded } from "../library/load.ts";

export type Difference =
  | { change: "added" | "removed"; node: string; class_type: string }
  | { change: "changed"; node: string; class_type: string; input: string; from: unknown; to: unknown };


/** The prompt with each text as it is saved, so that `{a|b}` and `%date%` compare as written. */
function savedPrompt({ document, catalogue }: Loaded): Prompt {
  const draft = new Draft(document, catalogue);
  const { wiring } = draft;
  const { prompt } = wiring.compiled;
  for (const port of wiring.portsOf(Object.keys(prompt))) {
    const source = wiring.source(port);
    if (source && typeof wiring.value(port) === "string") wiring.node(port.node).inputs[port.input] = draft.get(source);
  }
  return prompt;
}

/** What makes two nodes the same one, surest first: ids change when a graph is rebuilt or packed into a subgraph. */
const IDENTITIES: ((id: string, node: PromptNode) => unknown[])[] = [
  (id, { class_type }) => [class_type, id],
  (_, { class_type, inputs }) => [class_type, ...Object.values(inputs).filter((value) => !isLink(value))],
  (_, { class_type, _meta }) => [class_type, _meta?.title],
  (_, { class_type }) => [class_type],
];

/** For each node of `before` that has one, the id of its counterpart in `after`. */
function pairNodes(before: Prompt, after: Prompt): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const identity of IDENTITIES) {
    const taken = new Set(pairs.values());
    const keyOf = ([id, node]: [string, PromptNode]): string => quote(identity(id, node), Infinity);
    const unpaired = Object.entries(after).filter(([id]) => !taken.has(id));
    const free = Map.groupBy(unpaired.reverse(), keyOf);
    for (const entry of Object.entries(before).filter(([id]) => !pairs.has(id))) {
      const match = free.get(keyOf(entry))?.pop();
      if (match) pairs.set(entry[0], match[0]);
    }
  }
  return pairs;
}

/** Nodes go by their ids in `after`, except those that were removed. */
function differences(before: Prompt, after: Prompt): Difference[] {
  const pairs = pairNodes(before, after);
  const kept = new Set(pairs.values());
  const lone = (prompt: Prompt, paired: { has(id: string): boolean }, change: "added" | "removed"): Difference[] =>
    Object.entries(prompt).flatMap(([node, { class_type }]) => (paired.has(node) ? [] : { change, node, class_type }));
  const changed = [...pairs].flatMap(([old, node]) => {
    const [{ inputs: was }, { inputs: now, class_type }] = [before[old], after[node]] as [PromptNode, PromptNode];
    return Object.keys({ ...was, ...now }).flatMap((input): Difference[] => {
      const [from, to] = [was[input], now[input]];
      const same = isSame(isLink(from) ? [pairs.get(from[0]), from[1]] : from, to);
      return same ? [] : [{ change: "changed", node, class_type, input, from, to }];
    });
  });
  return [...lone(after, kept, "added"), ...lone(before, pairs, "removed"), ...changed];
}

export async function compareWorkflows(before: Opened, after: Opened, context: Context): Promise<Difference[]> {
  const read = (opened: Opened): Promise<Prompt> => withLoaded(opened, context, savedPrompt, () => false);
  return differences(...(await Promise.all([read(before), read(after)])));
}
