// A1111's prompt syntax, in ComfyUI's. Weights in round brackets are written alike in both.
import { unlessRefused } from "../../../../base/errors.ts";
import { quote } from "../../../../base/text.ts";
import { fromSpelling, LORA_TAG, type LoraRequest } from "../../../../workflow/parameters/loras/request.ts";
import { withoutTags } from "../../../../workflow/parameters/loras/tags.ts";

/** What ComfyUI's encoder takes as plain words. */
const UNREAD: [syntax: RegExp, what: string][] = [
  [/\bBREAK\b/, "BREAK (now a line break)"],
  [/\bAND\b/, "AND in the prompt"],
  [/\[[^[\]]*[:|]/, "[a:b:0.5] or [a|b] in the prompt"],
  [/<hypernet:/, "hypernetworks"],
];

export interface PromptText {
  text: string;
  loras: LoraRequest[];
  lost: string[];
}

/** `<lora:name:0.8>`, or `<lora:name:0.5:0.8>` with the text encoder's strength first. */
function loraOf(inside: string): LoraRequest | undefined {
  const { name, strength = 1, clipStrength = strength } = unlessRefused(() => fromSpelling(inside)) ?? {};
  return name ? { name, strength: clipStrength, clipStrength: strength } : undefined;
}

/** `embeddings` are the names that A1111 took for embeddings, which ComfyUI wants marked. */
export function readPromptText(given: string, embeddings: string[]): PromptText {
  const tagged = given.replace(/<lyco:/gi, "<lora:");
  const tags = Array.from(tagged.matchAll(LORA_TAG), ([tag, inside = ""]) => ({ tag, lora: loraOf(inside) }));
  const plain = withoutTags(tagged);
  const text = plain
    .replace(/ ?\bBREAK\b ?/g, "\n")
    .replace(/(?<!\\)(\[{1,9})([^[\]:|\\]+)(\]{1,9})/g, (whole, opening: string, words: string, closing: string) =>
      opening.length === closing.length ? `(${words}:${(1.1 ** -opening.length).toFixed(2)})` : whole,
    )
    .replace(/(?:embedding:)?[^\s,():]+/g, (word) => (embeddings.includes(word) ? `embedding:${word}` : word));
  return {
    text,
    loras: tags.flatMap(({ lora }) => lora ?? []),
    lost: [
      ...UNREAD.flatMap(([syntax, what]) => (syntax.test(plain) ? what : [])),
      ...tags.flatMap(({ tag, lora }) => (lora ? [] : quote(tag))),
    ],
  };
}
