// The author's prompt where no named parameter shows it: in a node that is not installed, or one that feeds another.
import { findRole } from "../parameters/roles.ts";
import { keyOf, type Wiring } from "../parameters/wiring.ts";
import { isModelFile } from "../validate/values.ts";
import { type NodePlace, textsIn } from "./places.ts";

export interface AuthorText {
  node: string;
  title: string;
  /** The override key that sets it. A node that is not installed has none. */
  key?: string;
  text: string;
}

const ABOUT_PROMPTS = /prompt|positive|negative|text.?encode|wildcard/i;

/** Several words, or a phrase in a script without spaces. */
function isProse(text: string): boolean {
  const start = text.slice(0, 300);
  return (
    !isModelFile(text) &&
    !/^\s*(\[|\{\s*"|\w+:\/\/)/.test(start) &&
    /\p{L}[\s,]+\p{L}+[\s,]+\p{L}|\p{sc=Han}{4}|[\p{sc=Hira}\p{sc=Thai}]{3}/u.test(start)
  );
}

export function authorTexts(wiring: Wiring, places: Map<string, NodePlace>): AuthorText[] {
  const slots = ["positive_prompt", "negative_prompt"].flatMap((role) => findRole(wiring, role).flat());
  const shown = new Set(slots.map(({ origin }) => wiring.value(origin)));
  const sources = wiring.upstream(slots.flatMap(({ use }) => wiring.feeder(use) ?? []));
  const isFound = findRole(wiring, "positive_prompt")
    .flat()
    .some(({ origin }) => wiring.source(origin));
  const found = [...wiring.active].flatMap((id): AuthorText[] => {
    const { class_type, _meta } = wiring.node(id);
    const title = String(_meta?.title ?? class_type);
    const isLikely = ABOUT_PROMPTS.test(`${title} ${class_type}`);
    // A node that displays text keeps that of its last run, so it is passed over.
    if (!wiring.def(id)) {
      const isWanted = (isLikely || sources.has(id) || !isFound) && !/show|preview|display/i.test(class_type);
      return isWanted ? textsIn(places.get(id)?.node.widgets_values).map((text) => ({ node: id, title, text })) : [];
    }
    if (isFound || wiring.def(id)?.output_node) return [];
    return wiring.takenPorts(id).flatMap((port) => {
      const text = wiring.value(port);
      return typeof text === "string" && wiring.type(port) === "STRING"
        ? { node: id, title, key: keyOf(port), text }
        : [];
    });
  });
  const rank = ({ node, title }: AuthorText): number => Number(ABOUT_PROMPTS.test(title)) + Number(sources.has(node));
  const texts = found.filter(({ text }) => isProse(text) && !shown.has(text));
  return [...new Map(texts.map((one) => [one.text, one])).values()].sort((a, b) => rank(b) - rank(a));
}
