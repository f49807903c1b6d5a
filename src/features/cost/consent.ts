// The proposal of a run that may cost money.
import { Refusal } from "../../base/errors.ts";
import { type Proposed, propose, type Risk } from "../../services/consent/proposal.ts";
import { countAsSpent } from "../../services/consent/spending.ts";
import { setTrust, trustedNodePacks } from "../../services/consent/trust.ts";
import type { Context } from "../../services/context.ts";
import { nodePackFolderOf } from "../../workflow/catalogue.ts";
import type { Cost } from "./index.ts";

export interface PaidRun {
  ref: string;
  runs: number;
  cost: Cost;
  /** The workflow and all that was asked of it, but not the seeds, which are drawn anew on each call. */
  subject: unknown;
  /** The page queues it, and may bring its own login. */
  isInPage: boolean;
  /** True asks the person to trust the node packs of its possibly paid nodes from now on. False takes that back. */
  trustPacks?: boolean;
}

/** What the person is asked to pay for. */
export interface PaidPlan extends Pick<PaidRun, "ref" | "runs" | "cost"> {
  /** Its paid nodes will fail, as there is no key to pay with. */
  lacksKey: boolean;
  /** The node packs that it asks about, and whether agreeing trusts them from now on. */
  nodePacks: string[];
  trustPacks?: boolean;
}

/** Comfy Cloud's own key pays for partner nodes too. */
export function partnerKeyOf({ settings, comfy: { server } }: Context): string | undefined {
  return settings.COMFY_PARTNER_API_KEY ?? (server.dialect === "cloud" ? server.apiKey : undefined);
}

/** Older servers show the key to everyone who reads `/queue`. */
const HIDES_KEY_SINCE = "0.3.68";

async function requireKeyHidden({ comfy }: Context): Promise<void> {
  // Neither of the other APIs shows anyone a queue.
  if (comfy.server.dialect !== "comfyui") return;
  const [{ system }, { compareVersions }] = await Promise.all([comfy.stats(), import("../../base/semver.ts")]);
  const version = system.comfyui_version;
  if (version && compareVersions(version.replace(/^v/, ""), HIDES_KEY_SINCE) >= 0) return;
  throw new Refusal(
    "not_allowed",
    `Nothing was queued: this ComfyUI (${version ?? "version unknown"}) would show COMFY_PARTNER_API_KEY to anyone who reads its queue. Update it to ${HIDES_KEY_SINCE} or later.`,
  );
}

/**
 * `queue` runs once it is agreed, or at once if only trusted node packs could charge.
 * It calls `pay` just before queueing: on a token, that counts the highest price as spent.
 */
export async function proposeToPay<T>(
  { ref, runs, cost, subject, isInPage, trustPacks }: PaidRun,
  context: Context,
  queue: (pay: () => Promise<void>) => Promise<T>,
): Promise<Proposed<T, PaidPlan>> {
  const hasKey = Boolean(partnerKeyOf(context));
  if (cost.usesApiNodes && hasKey) await requireKeyHidden(context);
  const catalogue = await context.comfy.catalogue.of(cost.unknownNodes);
  const packOf = (type: string): string => nodePackFolderOf(catalogue.get(type)) ?? "";
  const used = [...new Set(cost.unknownNodes.map(packOf))].filter(Boolean);
  if (trustPacks === false) await setTrust(used, false, context);
  const trusted = await trustedNodePacks(context);
  const open = cost.open.filter(({ class_type }) => !trusted.includes(packOf(class_type)));
  if (!cost.usesApiNodes && open.length === 0) return queue(async () => {});

  const usd = open.length ? undefined : cost.usd.max;
  const nodePacks = used.filter((folder) => !trusted.includes(folder));
  const trusting: Risk[] = trustPacks && nodePacks.length ? [{ kind: "trust_packs" }] : [];
  return propose({
    risks: [{ kind: "spend", usd }, ...trusting],
    plan: { ref, runs, cost, lacksKey: cost.usesApiNodes && !isInPage && !hasKey, nodePacks, trustPacks },
    subject: [context.comfy.server.key, subject, cost, trusting],
    async proceed(by) {
      if (trusting.length) await setTrust(nodePacks, true, context);
      return queue(async () => (by === "token" ? countAsSpent(usd, context) : undefined));
    },
  });
}
