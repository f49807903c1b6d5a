// What a run costs, for a reader and for a program.
import * as z from "zod";
import { clip, formatDollars, lines, listSome, quote } from "../../base/text.ts";
import type { Price } from "../../features/cost/badge.ts";
import type { PaidPlan } from "../../features/cost/consent.ts";
import type { Cost } from "../../features/cost/index.ts";

const range = { min: z.number(), max: z.number() };

export const costSchema = z.object({
  runtime: z.enum(["local", "api", "mixed", "unknown"]),
  usesApiNodes: z.boolean(),
  apiNodes: z.array(z.string()),
  unknownNodes: z.array(z.string()),
  usd: z.object(range),
  open: z.array(
    z.object({ class_type: z.string(), rate: z.object({ ...range, per: z.string().optional() }).optional() }),
  ),
  thirdParty: z.boolean(),
}) satisfies z.ZodType<Cost>;

function formatPrice({ min, max, per = "" }: Price): string {
  return [...new Set([min, max].map(formatDollars))].join(" to ") + clip(per.replace(/\s/g, " "), 20);
}

/** One line, such as `api, about $0.04 plus $0.10/second (KlingAvatarNode)`. */
export function describeCost(cost: Cost): string {
  if (cost.runtime !== "local") return `${cost.runtime}, ${describePrice(cost)}`;
  return cost.thirdParty ? "local; third-party nodes are not vouched for" : "local, free";
}

export function describePrice({ usd, open }: Cost): string {
  const parts = open.flatMap(({ class_type, rate }) => (rate ? `${formatPrice(rate)} (${clip(class_type, 60)})` : []));
  const unpriced = new Set(open.flatMap(({ class_type, rate }) => (rate ? [] : clip(class_type, 60))));
  if (unpriced.size) parts.push(`whatever ${listSome([...unpriced], 4)} may charge`);
  if (usd.max > 0 || open.length === 0) parts.unshift(`about ${formatPrice(usd)}`);
  return listSome([...new Set(parts)], 5, " plus ");
}

export function describePaidPlan({ ref, runs, cost, lacksKey, nodePacks, trustPacks }: PaidPlan): string {
  const names = (classes: string[]): string =>
    listSome(
      classes.map((name) => quote(name, 60)),
      5,
    );
  return lines(
    `Queue ${runs === 1 ? "1 run" : `${runs} runs`} of ${quote(ref, 200)}. Estimated cost: ${describeCost(cost)}.`,
    cost.usesApiNodes && `Paid nodes: ${names(cost.apiNodes)}.`,
    cost.unknownNodes.length &&
      `May be paid, as they take a credential or seem to call a hosted service: ${names(cost.unknownNodes)}.`,
    nodePacks.length &&
      (trustPacks
        ? `From now on, such nodes of ${names(nodePacks)} run without asking, whatever they charge.`
        : `With trust_packs: true, the user can approve ${names(nodePacks)} once for all runs.`),
    lacksKey && "COMFY_PARTNER_API_KEY is not set, and paid nodes fail without it.",
  );
}
