// The guard of the operations that reorganise a workflow: what it sends to the server must stay the same.
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { type Compiled, compile } from "../compile/index.ts";
import { isLink } from "../prompt.ts";
import type { View } from "../view.ts";
import { plain } from "./ports.ts";

/** From a node's prompt id before to its id after. */
export type Renaming = (id: string) => string;

const FIXED = { now: new Date(0), random: () => 0 };

export function workOf({ document, catalogue }: View): Compiled {
  return compile(document, catalogue, FIXED);
}

/** The inputs that differ, by their earlier ids. A node that came or went has no input. */
export function differences(
  { prompt: before }: Compiled,
  { prompt: after }: Compiled,
  renamed: Renaming,
): { id: string; input?: string }[] {
  const expected = new Set(Object.keys(before).map(renamed));
  const added = Object.keys(after).filter((id) => !expected.has(id));
  const changed = Object.entries(before).flatMap(([id, { inputs }]): { id: string; input?: string }[] => {
    const now = after[renamed(id)]?.inputs;
    if (!now) return [{ id }];
    const moved = (value: unknown): unknown => (isLink(value) ? [renamed(value[0]), value[1]] : value);
    return Object.keys({ ...inputs, ...now })
      .filter((input) => !isDeepStrictEqual(moved(inputs[input]), now[input]))
      .map((input) => ({ id, input }));
  });
  return [...changed, ...added.map((id) => ({ id }))];
}

export function requireSameWork(view: View, before: Compiled, renamed: Renaming, advice: string): void {
  const found = differences(before, workOf(view), renamed).map(({ id, input }) =>
    input ? `${id}.${plain(input)}` : id,
  );
  if (found.length) throw new Refusal("uncoded", `That would change what runs, at ${listSome(found, 6)}. ${advice}`);
}
