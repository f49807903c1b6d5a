// How two workflows differ in what they would run. Layout, titles and notes do not count.

import { clip, quote } from "../../base/text.ts";
import { isSame } from "../../workflow/parameters/coerce.ts";
import { Draft } from "../../workflow/parameters/draft.ts";
import { isLink, type Prompt, type PromptNode } from "../../workflow/prompt.ts";
import type { Loaded } from "../library/load.ts";

export type Difference =
  | { change: "added" | "removed"; node: string; class_type: string }
  | { change: "changed"; node: string; class_type: string; input: string; from: unknown; to: unknown };

const SHOWN = 80;

/** The prompt with each text as it is saved, so that `{a|b}` and `%date%` compare as written. */
export function savedPrompt({ document, catalogue }: Loaded): Prompt {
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
export function differences(before: Prompt, after: Prompt): Difference[] {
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

/** Two long texts are shown from just before the place where they part. */
function fromDivergence(from: unknown, to: unknown): unknown[] {
  if (typeof from !== "string" || typeof to !== "string") return [from, to];
  let same = 0;
  while (same < from.length && from[same] === to[same]) same++;
  return same < SHOWN / 2 ? [from, to] : [from, to].map((text) => `…${text.slice(same - 20).toWellFormed()}`);
}

export function describeDifference(difference: Difference): string {
  const name = clip(difference.class_type, 60);
  if (difference.change !== "changed") return `${difference.change} node ${difference.node} (${name})`;
  const [from, to] = fromDivergence(difference.from, difference.to).map((value) =>
    isLink(value) ? `node ${value[0]} output ${value[1]}` : quote(value, SHOWN),
  );
  return `${difference.node}.${difference.input} (${name}): ${from} -> ${to}`;
}
