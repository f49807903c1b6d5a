import type { Catalogue } from "../../workflow/catalogue.ts";
import { isLink, type Prompt } from "../../workflow/prompt.ts";
import { feedingOutputs, nodeAt, upstreamOf } from "../../workflow/validate/graph.ts";
import { badgePrice, knownInputs, type Price } from "./badge.ts";
import type { Evaluate } from "./formula.ts";
import { isThirdParty, type Runtime, runtimeOf } from "./runtime.ts";
import { perRun } from "./units.ts";

export interface Cost extends Runtime {
  /** What the nodes that have a price per run add up to, in dollars. */
  usd: { min: number; max: number };
  /** The other nodes that may charge, each with its rate if it has one. With any, `usd.max` is no ceiling. */
  open: { class_type: string; rate?: Price }[];
  /** Third-party nodes are not vouched for, even in a `local` workflow. */
  thirdParty: boolean;
}

/** ComfyUI runs a node once for each item of a list that reaches it. */
function followsList(prompt: Prompt, id: string, catalogue: Catalogue): boolean {
  return upstreamOf(prompt, [id])
    .values()
    .flatMap((upstream) => Object.values(nodeAt(prompt, upstream)?.inputs ?? {}).filter(isLink))
    .some(([source, slot]) => {
      const def: { output_is_list?: boolean[] } & object =
        catalogue.get(nodeAt(prompt, source)?.class_type ?? "") ?? {};
      return def.output_is_list?.[slot];
    });
}

function addPrices(cost: Cost, prompt: Prompt, catalogue: Catalogue, evaluate: Evaluate): void {
  // An uninstalled node may be the output that makes the rest run.
  const running = cost.unknownNodes.length > 0 ? undefined : feedingOutputs(prompt, catalogue);
  for (const [id, node] of Object.entries(prompt)) {
    const def = catalogue.get(node.class_type);
    if (!def?.api_node || running?.has(id) === false) continue;
    const badge = badgePrice(prompt, node, def, evaluate);
    const price = badge && perRun(badge, knownInputs(prompt, node));
    if (price && !price.per && followsList(prompt, id, catalogue)) price.per = "/list item";
    if (price && !price.per) cost.usd = { min: cost.usd.min + price.min, max: cost.usd.max + price.max };
    else cost.open.push({ class_type: node.class_type, ...(price && { rate: price }) });
  }
}

/** The cost of running each of these prompts once. The catalogue must hold every installed class that they use. */
export async function costOf(prompts: Prompt[], catalogue: Catalogue): Promise<Cost> {
  const nodes = prompts.flatMap((prompt) => Object.values(prompt));
  const runtime = runtimeOf(nodes, catalogue);
  const cost: Cost = {
    ...runtime,
    usd: { min: 0, max: 0 },
    open: runtime.unknownNodes.map((class_type) => ({ class_type })),
    thirdParty: nodes.map((node) => catalogue.get(node.class_type)).some((def) => def && isThirdParty(def)),
  };
  if (runtime.usesApiNodes) {
    const evaluate = await (await import("./formula.ts")).formulaEvaluator();
    for (const prompt of prompts) addPrices(cost, prompt, catalogue, evaluate);
  }
  return cost;
}

/** The cost of running both. Each kind of open charge is listed once. */
export function addCosts(a: Cost, b: Cost): Cost {
  if (a.runtime === "local" && b.runtime === "local") return b.thirdParty ? b : a;
  const union = <T>(x: T[], y: T[]): T[] => [
    ...new Map([...x, ...y].map((each) => [JSON.stringify(each), each])).values(),
  ];
  const runtimes = [a.runtime, b.runtime];
  return {
    runtime: (["mixed", "api"] as const).find((paid) => runtimes.includes(paid)) ?? "unknown",
    usesApiNodes: a.usesApiNodes || b.usesApiNodes,
    apiNodes: union(a.apiNodes, b.apiNodes),
    unknownNodes: union(a.unknownNodes, b.unknownNodes),
    usd: { min: a.usd.min + b.usd.min, max: a.usd.max + b.usd.max },
    open: union(a.open, b.open),
    thirdParty: a.thirdParty || b.thirdParty,
  };
}
