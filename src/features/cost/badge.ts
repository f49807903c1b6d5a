// One node's price, from the formula behind the badge that the editor shows on it.
import { isObject } from "../../base/json.ts";
import type { InputSpec, NodeDef, PriceBadge } from "../../workflow/catalogue.ts";
import { isLink, type Prompt, type PromptNode } from "../../workflow/prompt.ts";
import { declaredInputs, optionsOf } from "../../workflow/validate/declared.ts";
import { nodeAt } from "../../workflow/validate/graph.ts";
import type { Evaluate } from "./formula.ts";

/** In dollars. */
export interface Price {
  min: number;
  max: number;
  /** The badge's unit, such as `/second`. Without one, the price is that of a whole run. */
  per?: string;
}

const MAX_COMBINATIONS = 200;

/** A node's inputs, with each link to a constant replaced by the constant. */
export function knownInputs(prompt: Prompt, node: PromptNode): Record<string, unknown> {
  const entries = Object.entries(node.inputs).map(([name, value]) => {
    const source = isLink(value) ? nodeAt(prompt, value[0]) : undefined;
    const isConstant = /^Primitive(Int|Float|Boolean|String|StringMultiline)$/.test(source?.class_type ?? "");
    return [name, isConstant ? source?.inputs.value : value];
  });
  return Object.fromEntries(entries);
}

/** The values that bound the price of an input which another node works out during the run. */
function extremesOf(spec: InputSpec | undefined): unknown[] {
  if (!spec) return [];
  if (spec[0] === "BOOLEAN") return [false, true];
  const { min, max } = spec[1] ?? {};
  return optionsOf(spec) ?? (min !== undefined && max !== undefined ? [min, max] : [null]);
}

/** As the editor hands a widget to a formula. */
function normalised(value: unknown, type: string): unknown {
  if (value === undefined || value === null) return null;
  if (type === "INT" || type === "FLOAT") return Number(value);
  if (type === "BOOLEAN") return `${value}`.toLowerCase() === "true";
  return type === "COMBO" && /number|boolean/.test(typeof value) ? value : `${value}`.trim().toLowerCase();
}

/** Every setting of the formula's widgets that this run could turn out to have. */
function possibleWidgets(badge: PriceBadge, def: NodeDef, inputs: Record<string, unknown>): object[] {
  const declared = declaredInputs(def, inputs);
  let settings: object[] = [{}];
  for (const { name, type } of badge.depends_on.widgets ?? []) {
    const spec = declared.get(name)?.spec;
    const values = isLink(inputs[name]) ? extremesOf(spec) : [inputs[name] ?? spec?.[1]?.default];
    if (settings.length * values.length > MAX_COMBINATIONS) return [];
    settings = settings.flatMap((setting) => values.map((value) => ({ ...setting, [name]: normalised(value, type) })));
  }
  return settings;
}

function wiring({ depends_on }: PriceBadge, node: PromptNode): object {
  const linked = Object.keys(node.inputs).filter((name) => isLink(node.inputs[name]));
  const count = (group: string): number => linked.filter((name) => name.startsWith(`${group}.`)).length;
  return {
    inputs: Object.fromEntries((depends_on.inputs ?? []).map((name) => [name, { connected: linked.includes(name) }])),
    inputGroups: Object.fromEntries((depends_on.input_groups ?? []).map((group) => [group, count(group)])),
  };
}

function priceIn(result: unknown): Price | undefined {
  if (!isObject(result)) return undefined;
  if (result.text === "Free") return { min: 0, max: 0 };
  const amounts = [result.usd ?? [result.min_usd, result.max_usd]].flat();
  if (amounts.length === 0 || !amounts.every((amount) => typeof amount === "number" && amount >= 0)) return undefined;
  const unit = isObject(result.format) ? `${result.format.suffix ?? "/Run"}` : "/Run";
  const dollars = amounts as number[];
  return { min: Math.min(...dollars), max: Math.max(...dollars), ...(unit !== "/Run" && { per: unit }) };
}

/** Undefined where there is no formula, or it gives no amount. */
export function badgePrice(prompt: Prompt, node: PromptNode, def: NodeDef, evaluate: Evaluate): Price | undefined {
  const badge = def.price_badge;
  if (!badge) return undefined;
  const links = wiring(badge, node);
  const prices = possibleWidgets(badge, def, knownInputs(prompt, node)).map((widgets) =>
    priceIn(evaluate(badge.expr, { widgets, ...links })),
  );
  if (!prices.every((price) => price !== undefined)) return undefined;
  // One setting may be priced by the run and another by the second. Only the second has no ceiling.
  const per = prices.find((price) => price.per)?.per;
  const alike = prices.filter((price) => price.per === per);
  if (alike.length === 0) return undefined;
  return {
    min: Math.min(...alike.map((price) => price.min)),
    max: Math.max(...alike.map((price) => price.max)),
    ...(per && { per }),
  };
}
