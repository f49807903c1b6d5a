// How two prompts differ in what they would run. Titles and the order of keys do not count.
import { isDeepStrictEqual } from "node:util";
import { stringifyJson } from "../base/json.ts";
import { isLink, type Prompt, type PromptNode } from "./prompt.ts";
import { unwrap } from "./validate/values.ts";

/** One input of a node that both prompts have. `from` or `to` is undefined where that prompt lacks the input. */
export interface ChangedInput {
  change: "changed";
  node: string;
  /** The node's id in the first prompt, where that is another. */
  old_node?: string;
  class_type: string;
  input: string;
  from: unknown;
  to: unknown;
}

/** A node goes by its id in the second prompt, unless it was removed. */
export type Difference = { change: "added" | "removed"; node: string; class_type: string } | ChangedInput;

/** For each node of the first prompt that is still there, its id in the second. */
export type Pairs = ReadonlyMap<string, string>;

/** Pairs nodes of the same class and id. `renamed` gives the new id, where the caller knows that ids have changed. */
export function pairById(before: Prompt, after: Prompt, renamed = (id: string): string => id): Pairs {
  const pairs = new Map<string, string>();
  for (const [old, { class_type }] of Object.entries(before)) {
    const id = renamed(old);
    if (after[id]?.class_type === class_type) pairs.set(old, id);
  }
  return pairs;
}

/** What two nodes must share to count as the same one, surest first. */
const LIKENESSES: ((id: string, node: PromptNode) => unknown[])[] = [
  (id, { class_type }) => [class_type, id],
  (_, { class_type, inputs }) => [class_type, ...Object.values(inputs).filter((value) => !isLink(value))],
  (_, { class_type, _meta }) => [class_type, _meta?.title],
  (_, { class_type }) => [class_type],
];

/** Pairs nodes by a best guess, since ids change when a graph is rebuilt or wrapped into a subgraph. */
function pairByLikeness(before: Prompt, after: Prompt): Pairs {
  const pairs = new Map<string, string>();
  for (const likeness of LIKENESSES) {
    const keyOf = ([id, node]: [string, PromptNode]): string => stringifyJson(likeness(id, node));
    const taken = new Set(pairs.values());
    const unpaired = Object.entries(after).filter(([id]) => !taken.has(id));
    // Reversed, so that `pop` hands out equal nodes in the prompt's order.
    const candidates = Map.groupBy(unpaired.reverse(), keyOf);
    for (const entry of Object.entries(before).filter(([id]) => !pairs.has(id))) {
      const match = candidates.get(keyOf(entry))?.pop();
      if (match) pairs.set(entry[0], match[0]);
    }
  }
  return pairs;
}

function isSameInput(from: unknown, to: unknown, before: Prompt, pairs: Pairs): boolean {
  if (!isLink(from) || !isLink(to)) return !isLink(from) && !isLink(to) && isDeepStrictEqual(unwrap(from), unwrap(to));
  // A link that leads nowhere has no node to be paired by.
  const origin = Object.hasOwn(before, from[0]) ? pairs.get(from[0]) : from[0];
  return origin === to[0] && from[1] === to[1];
}

/** Added nodes, then removed nodes, then changed inputs. */
export function diffPrompts(before: Prompt, after: Prompt, pairs = pairByLikeness(before, after)): Difference[] {
  const kept = new Set(pairs.values());
  const found: Difference[] = [];
  for (const [node, { class_type }] of Object.entries(after)) {
    if (!kept.has(node)) found.push({ change: "added", node, class_type });
  }
  for (const [node, { class_type }] of Object.entries(before)) {
    if (!pairs.has(node)) found.push({ change: "removed", node, class_type });
  }
  for (const [old, node] of pairs) {
    const [{ inputs: was }, { inputs: now, class_type }] = [before[old], after[node]] as [PromptNode, PromptNode];
    for (const input of Object.keys({ ...was, ...now })) {
      const [from, to] = [was[input], now[input]];
      if (isSameInput(from, to, before, pairs)) continue;
      found.push({ change: "changed", node, ...(old !== node && { old_node: old }), class_type, input, from, to });
    }
  }
  return found;
}
