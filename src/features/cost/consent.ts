// The person's consent to a run that may cost money, and the day's allowance for runs on a token alone.

import { Refusal } from "../../base/errors.ts";
import { formatDollars, lines, listSome, quote } from "../../base/text.ts";
import { requireConsent } from "../../services/consent/consent.ts";
import { type Proposal, propose } from "../../services/consent/proposal.ts";
import { countAsSpent } from "../../services/consent/spending.ts";
import type { Context } from "../../services/context.ts";
import { type Cost, describeCost } from "./index.ts";

const SPENDING = "spending";

interface Spending {
  usd: number;
}

export interface PaidRun {
  /** Such as `6 runs of "template:default/a"`. */
  what: string;
  cost: Cost;
  /** The workflow and all that was asked of it, but not the seeds, which are drawn anew on each call. */
  subject: unknown;
  /** The page queues it, and may bring its own login. */
  isInPage: boolean;
}

/** By the user's clock, as 2027-01-02. */
const today = (): string => new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/** To a millionth of a dollar, so that ten times 0.1 is within a limit of 1. */
const sum = (a: number, b: number): number => Math.round((a + b) * 1e6) / 1e6;

function whyNotOnToken({ usd, open }: Cost, spent: number, { settings }: Context): string | undefined {
  const limit = settings.COMFYUI_MAX_SPEND_USD;
  if (open.length > 0) return "a price with no ceiling cannot be spent on a token, whatever COMFYUI_MAX_SPEND_USD is";
  if (sum(spent, usd.max) <= limit) return undefined;
  const used = spent > 0 ? `, of which ${formatDollars(spent)} is spent` : "";
  return `a token alone may spend only COMFYUI_MAX_SPEND_USD a day (${formatDollars(limit)}${used})`;
}

function describePlan({ what, cost, isInPage }: PaidRun, context: Context): string {
  const names = (classes: string[]): string =>
    listSome(
      classes.map((name) => quote(name, 60)),
      5,
    );
  return lines(
    `Queue ${what}. Estimated cost: ${describeCost(cost)}.`,
    cost.usesApiNodes && `Paid nodes: ${names(cost.apiNodes)}.`,
    cost.unknownNodes.length && `May be paid, as they take a credential: ${names(cost.unknownNodes)}.`,
    cost.usesApiNodes &&
      !isInPage &&
      !partnerKeyOf(context) &&
      "COMFY_PARTNER_API_KEY is not set, and paid nodes fail without it.",
  );
}

/** Comfy Cloud's own key pays for partner nodes too. */
export function partnerKeyOf({ settings, comfy }: Context): string | undefined {
  return settings.COMFY_PARTNER_API_KEY ?? (comfy.http.isCloud ? settings.COMFY_API_KEY : undefined);
}

/** `queue` runs once the person agrees. It calls `pay` just before queueing: on a token, that counts the highest price as spent. */
export function proposeToPay<T>(
  run: PaidRun,
  context: Context,
  queue: (pay: () => Promise<void>) => Promise<T>,
): Proposal<T> {
  const { cost, subject } = run;
  const usd = cost.open.length ? undefined : cost.usd.max;
  return propose({
    risks: [{ kind: "spend", usd }],
    plan: describePlan(run, context),
    subject: [context.comfy.http.url, subject, describeCost(cost)],
    proceed: (by) => queue(async () => (by === "token" ? countAsSpent(usd, context) : undefined)),
  });
}

/** Returns once the run is agreed to. Call the result just before queueing: on a token, it counts the highest price as spent. */
export async function consentToPay(
  run: PaidRun,
  confirm: string | undefined,
  context: Context,
): Promise<() => Promise<void>> {
  const { state, comfy } = context;
  const { cost, subject } = run;
  const day = today();
  const plan = {
    text: describePlan(run, context),
    subject: [comfy.http.url, subject, describeCost(cost)],
    tokenBarred: whyNotOnToken(cost, (await state.read<Spending>(SPENDING, day))?.usd ?? 0, context),
  };
  const agreed = await requireConsent(context, plan, confirm);
  return async () => {
    if (agreed === "person") return;
    // Checked again under the lock, since another process may have spent in the meantime.
    await state.update<Spending>(SPENDING, day, ({ usd } = { usd: 0 }) => {
      const reason = whyNotOnToken(cost, usd, context);
      if (reason) throw new Refusal("uncoded", `Nothing was queued: ${reason}.`);
      return { usd: sum(usd, cost.usd.max) };
    });
  };
}
