// Walks over a prompt's links.
import type { Catalogue } from "../catalogue.ts";
import { isLink, type Prompt, type PromptNode } from "../prompt.ts";

export function outputNodes(prompt: Prompt, catalogue: Catalogue): string[] {
  return Object.entries(prompt).flatMap(([id, node]) => (catalogue.get(node.class_type)?.output_node ? [id] : []));
}

/** The node that a link names. Ids come from the file, so `constructor` must not find one. */
export function nodeAt(prompt: Prompt, id: string): PromptNode | undefined {
  return Object.hasOwn(prompt, id) ? prompt[id] : undefined;
}

export function linkedNodes(node: PromptNode): string[] {
  return Object.values(node.inputs)
    .filter(isLink)
    .map((link) => link[0]);
}

/** These nodes and all that feed them, nearest first. `feeders` can leave out some of a node's links. */
export function upstreamOf(
  prompt: Prompt,
  ids: Iterable<string>,
  feeders: (node: PromptNode, id: string) => string[] = linkedNodes,
): Set<string> {
  const found = new Set(ids);
  for (const id of found) {
    const node = nodeAt(prompt, id);
    if (node) for (const feeder of feeders(node, id)) found.add(feeder);
    else found.delete(id);
  }
  return found;
}

/** These nodes and all that they feed. */
export function downstreamOf(prompt: Prompt, ids: Iterable<string>): Set<string> {
  const links = Object.entries(prompt).flatMap(([to, node]) => linkedNodes(node).map((from) => ({ from, to })));
  const leaving = Map.groupBy(links, (link) => link.from);
  const found = new Set(ids);
  for (const id of found) for (const { to } of leaving.get(id) ?? []) found.add(to);
  return found;
}

/** The nodes that the server validates and may run: the outputs and all that feed them. */
export function feedingOutputs(prompt: Prompt, catalogue: Catalogue): Set<string> {
  return upstreamOf(prompt, outputNodes(prompt, catalogue));
}

/** Each loop among these nodes, as the ids along it. Iterative, since a chain can be deeper than the stack. */
export function loopsAmong(prompt: Prompt, ids: Set<string>): string[][] {
  const loops: string[][] = [];
  const seen = new Set<string>();
  const open = new Set<string>();
  const path: { id: string; waiting: string[] }[] = [];
  const enter = (id: string): void => {
    const node = prompt[id];
    if (open.delete(id)) loops.push(path.slice(path.findLastIndex((step) => step.id === id)).map((step) => step.id));
    if (!node || !ids.has(id) || seen.has(id)) return;
    seen.add(id);
    open.add(id);
    path.push({ id, waiting: linkedNodes(node) });
  };
  for (const id of ids) {
    enter(id);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const next = step.waiting.pop();
      if (next !== undefined) enter(next);
      else open.delete(path.pop()?.id ?? "");
    }
  }
  return loops;
}

/** `Node 3 (KSampler)` */
export function nameNode(id: string, node: PromptNode): string {
  return `Node ${id} (${node.class_type})`;
}
