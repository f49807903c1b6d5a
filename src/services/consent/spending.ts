// The day's allowance for runs that were agreed to by a token alone.
import { Refusal } from "../../base/errors.ts";
import { formatDollars, localTime } from "../../base/text.ts";
import type { Context } from "../context.ts";

const SPENDING = "spending";

interface Spending {
  usd: number;
}

/** By the user's clock, as 2027-01-02. */
const today = (): string => localTime(Date.now()).slice(0, 10);

/** To a millionth of a dollar, so that ten times 0.1 is within a limit of 1. */
const sum = (a: number, b: number): number => Math.round((a + b) * 1e6) / 1e6;

function whyNot(usd: number | undefined, spent: number, { settings }: Context): string | undefined {
  const limit = settings.COMFYUI_MAX_SPEND_USD;
  if (usd === undefined) return "a price with no ceiling cannot be spent on a token, whatever COMFYUI_MAX_SPEND_USD is";
  if (sum(spent, usd) <= limit) return undefined;
  const used = spent > 0 ? `, of which ${formatDollars(spent)} is spent` : "";
  return `a token alone may spend only COMFYUI_MAX_SPEND_USD a day (${formatDollars(limit)}${used})`;
}

export async function whyNotAffordable(usd: number | undefined, context: Context): Promise<string | undefined> {
  return whyNot(usd, (await context.state.read<Spending>(SPENDING, today()))?.usd ?? 0, context);
}

/** Checks again under the lock, since another process may have spent since the plan was made. */
export async function countAsSpent(usd: number | undefined, context: Context): Promise<void> {
  await context.state.update<Spending>(SPENDING, today(), (spent = { usd: 0 }) => {
    const reason = whyNot(usd, spent.usd, context);
    if (reason) throw new Refusal("not_allowed", `Nothing was queued: ${reason}.`);
    return { usd: sum(spent.usd, usd ?? 0) };
  });
}
