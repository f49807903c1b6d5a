// Finds the text that a workflow's positive or negative prompt comes from, by following wires back from its samplers.
import { typeName } from "../catalogue.ts";
import { isLink } from "../prompt.ts";
import { labelsOf, normalise } from "./labels.ts";
import { keyOf, type Port, type Slot, type Wiring } from "./wiring.ts";

export type Side = "positive" | "negative";

const PROMPT_INPUT = /^((positive|negative)(_prompt|_?[gl])?|(user_|text_)?prompt(_text)?)$/;
/** Text on an encoder that is not its prompt. */
const OTHER_TEXT = /lyrics|tracks|system|template|prefix|suffix/;
/** The inputs through which a string node takes its text, as opposed to a pattern or a delimiter. */
const TEXT_PART = /^(string|text|prompt|user_prompt|value|positive|negative|source|on_true|on_false)(_?[a-z\d])?$/;
const BOILERPLATE_LABEL = /system|template|trigger|prefix|suffix|instruction/;
const BOILERPLATE_TEXT = /^\W*(you are|describe|s>|system_prompt)/i;
/** Types that cannot hold conditioning. Any other can: node packs bundle it in pipes and contexts. */
const UNRELATED = /^(MODEL|CLIP.*|VAE|LATENT|IMAGE|MASK|AUDIO.*|VIDEO|INT|FLOAT|BOOLEAN|STRING|COMBO|CONTROL_NET)$/;

function sideOf(name: string): Side | undefined {
  if (/(^|[_.])(neg|uncond)/i.test(name)) return "negative";
  return /(^|[_.])pos(itive|_|$)/i.test(name) ? "positive" : undefined;
}

function linkType(wiring: Wiring, port: Port): string | undefined {
  const link = wiring.value(port);
  return isLink(link) ? typeName(wiring.def(link[0])?.output?.[link[1]] ?? "") : undefined;
}

/** Where conditioning is used up. A guider's further conditions (`cond2`, `empty_conditioning`) are neither side. */
function samplerInputs(wiring: Wiring, side: Side): Port[] {
  const sinks = wiring.ports.filter((port) => {
    const conditioning = (wiring.type(port) || linkType(wiring, port)) === "CONDITIONING";
    return conditioning && !wiring.gives(port.node, "CONDITIONING") && !/^cond2$|empty/.test(port.input);
  });
  // A detector takes conditioning too, but its text is a prompt only in a workflow that samples nothing.
  const sampling = sinks.filter((port) => sideOf(port.input) || wiring.gives(port.node, "LATENT", "GUIDER"));
  return (sampling.length ? sampling : sinks).filter((port) => (sideOf(port.input) ?? "positive") === side);
}

function isEncodedText(wiring: Wiring, port: Port): boolean {
  const named = PROMPT_INPUT.test(port.input) || port.input === "text";
  if (!wiring.def(port.node)) return named && !["CONDITIONING", ""].includes(linkType(wiring, port) ?? "STRING");
  const spec = wiring.spec(port);
  return spec?.[0] === "STRING" && (named || spec[1]?.multiline === true) && !OTHER_TEXT.test(port.input);
}

/** The text inputs of each encoder whose conditioning reaches a sampler on this side. */
function encoders(wiring: Wiring, side: Side): Port[][] {
  const found = new Map<string, Port[]>();
  const trail = new Map(samplerInputs(wiring, side).map((port) => [keyOf(port), { port, side }]));
  for (const step of trail.values()) {
    const link = wiring.value(step.port);
    if (!isLink(link) || wiring.node(link[0]).class_type === "ConditioningZeroOut") continue;
    const [id, output] = link;
    // A node that handles both sides says by its output's name which one this wire carries.
    const carried = sideOf(wiring.def(id)?.output_name?.[output] ?? "") ?? step.side;
    const inputs = wiring.takenPorts(id).filter(({ input }) => (sideOf(input) ?? carried) === carried);
    const texts = inputs.filter((port) => isEncodedText(wiring, port));
    const sided = texts.filter(({ input }) => sideOf(input));
    if (texts.length) found.set(id, sided.length ? sided : texts);
    for (const port of inputs) {
      if (!UNRELATED.test(linkType(wiring, port) ?? "STRING")) trail.set(keyOf(port), { port, side: carried });
    }
  }
  return [...found.values()];
}

/** Nodes that take the prompt as text and do the rest themselves: paid services, and node packs' all-in-one nodes. */
function directInputs(wiring: Wiring, side: Side): Port[][] {
  const named = wiring.ports.filter((port) => {
    const name = port.input.split(".").at(-1) ?? "";
    const text = wiring.def(port.node) ? wiring.type(port) === "STRING" : isEncodedText(wiring, port);
    return text && PROMPT_INPUT.test(name) && (sideOf(name) ?? "positive") === side;
  });
  const writesText = (id: string): boolean => wiring.def(id)?.output?.every((type) => type === "STRING") ?? false;
  const makers = named.filter((port) => !writesText(port.node));
  return [...Map.groupBy(makers.length ? makers : named, (port) => port.node).values()];
}

/** The text widgets that string nodes and text generators build this input from. */
function textParts(wiring: Wiring, start: Port): Port[] {
  const trail = new Map([[keyOf(start), start]]);
  for (const port of trail.values()) {
    for (const next of wiring.takenPorts(wiring.feeder(port) ?? "")) {
      // A replacement is the user's text only when it is wired in: the string around it is then a template.
      if (!TEXT_PART.test(next.input) && !(next.input === "replace" && wiring.feeder(next))) continue;
      const origin = wiring.origin(next);
      trail.set(keyOf(origin), origin);
    }
  }
  return [...trail.values()].filter((port) => typeof wiring.value(port) === "string" && wiring.source(port));
}

/** A score for how clearly the author marked this text as the one for the user to write. Below zero rules it out. */
function rank(wiring: Wiring, port: Port): number {
  const label = labelsOf(wiring, port).map(normalise).join("_");
  if (/user/.test(label)) return wiring.onForm(port) ? 6 : 2;
  if (BOILERPLATE_LABEL.test(label) || BOILERPLATE_TEXT.test(String(wiring.value(port)))) return -1;
  return (wiring.onForm(port) ? 4 : 0) + (/prompt/.test(label) ? 1 : 0);
}

/** One slot for each equally likely part. Text made wholly at run time stays a computed slot. */
function writableParts(wiring: Wiring, use: Port): Slot[] {
  const slot = wiring.slot(use);
  if (!wiring.feeder(slot.origin)) return [slot];
  const parts = textParts(wiring, slot.origin).map((origin) => ({ origin, rank: rank(wiring, origin) }));
  const best = parts.reduce((top, part) => Math.max(top, part.rank), 0);
  const likely = parts.filter((part) => part.rank === best).map(({ origin }) => ({ use, origin }));
  return likely.length ? likely : [slot];
}

function candidates(wiring: Wiring, side: Side): Slot[][] {
  const sampled = encoders(wiring, "positive").length > 0;
  return (sampled ? encoders(wiring, side) : directInputs(wiring, side)).flatMap((texts) => {
    const fields = texts.map((use) => writableParts(wiring, use));
    // The fields of one encoder (text_g and text_l, say) hold one prompt.
    return fields.every((parts) => parts.length === 1) ? [fields.flat()] : fields.flat().map((slot) => [slot]);
  });
}

/** The alternatives for one side's prompt. Text that both sides share counts as positive. */
export function findPrompts(wiring: Wiring, side: Side): Slot[][] {
  const positive = candidates(wiring, "positive");
  if (side === "positive") return positive;
  const taken = new Set(positive.flat().map((slot) => wiring.widgetKey(slot)));
  return candidates(wiring, side).filter((slots) => !slots.some((slot) => taken.has(wiring.widgetKey(slot))));
}
