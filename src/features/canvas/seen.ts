// Which workflow the agent last saw as `canvas:`, so that what it meant for one never lands in another.

import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../services/context.ts";

const SEEN = "canvas-seen";
/** After this, a call is taken to start a new conversation about whatever is open. */
const REMEMBERED_MS = 30 * 60_000;
const REFRESH_MS = 60_000;

export interface SeenWorkflow {
  tab: string;
  workflow: string;
}

/** By the name after `canvas:`, which is empty for the tab that was focused last. */
type SeenByName = Record<string, SeenWorkflow & { at: number }>;

export function isSameWorkflow(a: SeenWorkflow, b: SeenWorkflow): boolean {
  return a.tab === b.tab && a.workflow === b.workflow;
}

/** Records what `canvas:<name>` is now, and returns what it was. */
export async function rememberSeen(
  { state, comfy }: Context,
  name: string,
  current: SeenWorkflow,
): Promise<SeenWorkflow | undefined> {
  const id = sha256(comfy.server.key).slice(0, 16);
  const now = Date.now();
  const stored = Object.entries((await state.read<SeenByName>(SEEN, id)) ?? {});
  const seen: SeenByName = Object.fromEntries(stored.filter(([, { at }]) => now - at < REMEMBERED_MS));
  const before = seen[name];
  if (before && isSameWorkflow(before, current) && now - before.at < REFRESH_MS) return before;
  // Reading a tab by its name also counts for plain `canvas:`, if that meant the same tab.
  const names = name && seen[""]?.tab !== current.tab ? [current.tab] : [current.tab, ""];
  for (const each of names) seen[each] = { tab: current.tab, workflow: current.workflow, at: now };
  await state.write(SEEN, id, seen);
  return before;
}
