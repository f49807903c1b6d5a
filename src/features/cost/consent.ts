// The proposal of a run that may cost money.
import { type Proposal, propose } from "../../services/consent/proposal.ts";
import { countAsSpent } from "../../services/consent/spending.ts";
import type { Context } from "../../services/context.ts";
import type { Cost } from "./index.ts";

export interface PaidRun {
  ref: string;
  runs: number;
  cost: Cost;
  /** The workflow and all that was asked of it, but not the seeds, which are drawn anew on each call. */
  subject: unknown;
  /** The page queues it, and may bring its own login. */
  isInPage: boolean;
}

/** What the person is asked to pay for. */
export interface PaidPlan extends Pick<PaidRun, "ref" | "runs" | "cost"> {
  /** Its paid nodes will fail, as there is no key to pay with. */
  lacksKey: boolean;
}

/** Comfy Cloud's own key pays for partner nodes too. */
export function partnerKeyOf({ settings, comfy: { server } }: Context): string | undefined {
  return settings.COMFY_PARTNER_API_KEY ?? (server.dialect === "cloud" ? server.apiKey : undefined);
}

/** `queue` runs once it is agreed, and calls `pay` just before queueing: on a token, that counts the highest price as spent. */
export function proposeToPay<T>(
  { ref, runs, cost, subject, isInPage }: PaidRun,
  context: Context,
  queue: (pay: () => Promise<void>) => Promise<T>,
): Proposal<T, PaidPlan> {
  const usd = cost.open.length ? undefined : cost.usd.max;
  return propose({
    risks: [{ kind: "spend", usd }],
    plan: { ref, runs, cost, lacksKey: cost.usesApiNodes && !isInPage && !partnerKeyOf(context) },
    subject: [context.comfy.server.key, subject, cost],
    proceed: (by) => queue(async () => (by === "token" ? countAsSpent(usd, context) : undefined)),
  });
}
