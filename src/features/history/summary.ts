// What a result can be found by. It is read from the API prompt alone, so indexing needs no server.
import { isObject } from "../../base/json.ts";
import { isLink, type Prompt, type PromptNode } from "../../workflow/prompt.ts";
import { upstreamOf } from "../../workflow/validate/graph.ts";
import { MODEL_FILE } from "../../workflow/validate/values.ts";

const LONGEST_PROMPT = 4000;
const TEXT_INPUT = /text|prompt|string|^value$|positive|caption|tags|lyrics|wildcard|^clip_[lg]$|t5xxl/i;
const NEGATIVE_INPUT = /(^|[^a-z])neg/i;
const LORA_TAG = /<lora:([^:>]+)/g;

export interface Summary {
  /** The positive prompts, a line each. */
  prompt: string;
  models: string[];
  loras: string[];
}

const linksOf = ({ inputs }: PromptNode): [name: string, node: string][] =>
  Object.entries(inputs).flatMap(([name, value]) => (isLink(value) ? [[name, value[0]] as [string, string]] : []));

/** The nodes that reach an end of the graph without passing through a negative input. */
function positiveNodes(prompt: Prompt): Set<string> {
  const feeding = new Set(Object.values(prompt).flatMap((node) => linksOf(node).map(([, id]) => id)));
  const ends = Object.keys(prompt).filter((id) => !feeding.has(id));
  return upstreamOf(prompt, ends, (node) =>
    linksOf(node).flatMap(([name, id]) => (NEGATIVE_INPUT.test(name) ? [] : id)),
  );
}

/** A LoRA stack keeps each entry as an object, or a list of them, with a switch. */
function textsIn(name: string, value: unknown): [name: string, text: string][] {
  if (typeof value === "string") return [[name, value]];
  if (Array.isArray(value)) return isLink(value) ? [] : value.flatMap((item) => textsIn(name, item));
  if (!isObject(value) || value.on === false || value.active === false) return [];
  return Object.values(value).flatMap((inner) => textsIn(name, inner));
}

export function summarise(prompt: Prompt = {}): Summary {
  const positive = positiveNodes(prompt);
  const [texts, models, loras] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const [id, { class_type, inputs }] of Object.entries(prompt)) {
    for (const [name, text] of Object.entries(inputs).flatMap((entry) => textsIn(...entry))) {
      if (MODEL_FILE.test(text) || name === "model") {
        const isLora = /lora/i.test(name) || (/lora/i.test(class_type) && !/ckpt|unet|vae/.test(name));
        (isLora ? loras : models).add(text);
      } else if (positive.has(id) && TEXT_INPUT.test(name) && !NEGATIVE_INPUT.test(name) && text.trim()) {
        texts.add(text.trim());
        for (const [, lora] of text.matchAll(LORA_TAG)) loras.add(lora as string);
      }
    }
  }
  return {
    prompt: [...texts].join("\n").slice(0, LONGEST_PROMPT).toWellFormed(),
    models: [...models],
    loras: [...loras],
  };
}
