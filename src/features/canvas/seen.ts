// Which workflow the agent last saw as `canvas:`, so that what it meant for one never lands in another.

import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../services/context.ts";

const SEEN = "canvas-seen";
/** After this, a call is taken to start a new conversation about whatever is open. */
const REMEMBERED_MS = 30 * 60_000;
const REFRESH_MS = 60_000;

export interface Sight {
  tab: string;
  workflow: string;
}

/** By the name after `canvas:`, which is empty for the tab that was focused last. */
type Sights = Record<string, Sight & { at: number }>;

export function isSame(a: Sight, b: Sight): boolean {
  return a.tab === b.tab && a.workflow === b.workflow;
}

/** Records what `canvas:<name>` is now, and returns what it was. */
export async function see({ state, comfy }: Context, name: string, sight: Sight): Promise<Sight | undefined> {
  const id = sha256(comfy.http.url).slice(0, 16);
  const now = Date.now();
  const stored = Object.entries((await state.read<Sights>(SEEN, id)) ?? {});
  const sights: Sights = Object.fromEntries(stored.filter(([, { at }]) => now - at < REMEMBERED_MS));
  const before = sights[name];
  if (before && isSame(before, sight) && now - before.at < REFRESH_MS) return before;
  const names = name && sights[""]?.tab !== sight.tab ? [sight.tab] : [sight.tab, ""];
  for (const each of names) sights[each] = { tab: sight.tab, workflow: sight.workflow, at: now };
  await state.write(SEEN, id, sights);
  return before;
}
