// How the editor's prompt differs from ours, in a form that can be laid on the next prompt of the same workflow.
import { isDeepStrictEqual } from "node:util";
import { diffPrompts, pairById } from "../../../workflow/diff.ts";
import type { Prompt, PromptNode } from "../../../workflow/prompt.ts";

export interface Patch {
  /** A node whose class was swapped is here, and not among the removed. */
  added: Prompt;
  removed: string[];
  /** Without a value, the input is left out. */
  inputs: { node: string; input: string; value?: unknown }[];
}

export const isEmpty = ({ added, removed, inputs }: Patch): boolean =>
  Object.keys(added).length + removed.length + inputs.length === 0;

/** Whether our value for this input stands, though the editor's is another. */
export type Stands = (node: string, input: string, theirs: unknown) => boolean;

/** The editor holds a 64-bit seed only roughly. */
export function isSameValue(ours: unknown, theirs: unknown): boolean {
  return typeof ours === "bigint" ? Number(ours) === theirs : isDeepStrictEqual(ours, theirs);
}

/** What turns `from` into `to`. A node that the editor does not know comes without a class, and stays as it was. */
export function patchBetween(from: Prompt, to: Prompt, stands: Stands): Patch {
  const entries = Object.entries(to).flatMap(([id, node]): [string, PromptNode][] => {
    const known = node?.class_type ? { ...node, inputs: node.inputs ?? {} } : from[id];
    return known ? [[id, known]] : [];
  });
  const after = Object.fromEntries(entries);
  const patch: Patch = { added: {}, removed: [], inputs: [] };
  for (const found of diffPrompts(from, after, pairById(from, after))) {
    const { node } = found;
    if (found.change === "added") patch.added[node] = after[node] as PromptNode;
    else if (found.change !== "changed") patch.removed.push(...(after[node] ? [] : [node]));
    else if (!stands(node, found.input, found.to))
      patch.inputs.push({ node, input: found.input, ...(found.to !== undefined && { value: found.to }) });
  }
  return patch;
}

/** A new prompt, which shares its unchanged nodes with the old. */
export function patched(prompt: Prompt, { added, removed, inputs }: Patch): Prompt {
  const result = { ...prompt, ...added };
  for (const id of removed) delete result[id];
  for (const { node: id, input, value } of inputs) {
    const node = result[id];
    if (!node) continue;
    const { [input]: _, ...others } = node.inputs;
    result[id] = { ...node, inputs: value === undefined ? others : { ...node.inputs, [input]: value } };
  }
  return result;
}
