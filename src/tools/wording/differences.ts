// How two workflows differ.
import { clip, quote } from "../../base/text.ts";
import type { Difference } from "../../workflow/diff.ts";
import { isLink } from "../../workflow/prompt.ts";

const SHOWN = 80;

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
