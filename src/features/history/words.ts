// Text as the word index takes it, and terms as its query language.
import type { Term } from "./query.ts";

/** These scripts put no space between words, so each character counts as one. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;
const WORD_IN_NAME = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu;
/**
 * A name's words are also indexed by their beginnings of these lengths. The index's own prefix search reads every match
 * before it gives the first, which is too slow for a model that most runs use.
 */
const BEGINNING = { shortest: 3, longest: 12 };
const WORD = /[\p{L}\p{N}]+/gu;

export const wordsOfText = (text: string): string => text.normalize("NFC").replace(UNSPACED, " $& ");

function beginningsOf(word: string): string[] {
  const length = Math.min(word.length - 1, BEGINNING.longest) - BEGINNING.shortest + 1;
  return Array.from({ length }, (_, index) => word.slice(0, BEGINNING.shortest + index));
}

/** `JapaneseInk_v2` is found whole, and by `ink`. */
export function wordsOfNames(names: string[]): string {
  const forms = names.flatMap((name) => [name, name.replace(WORD_IN_NAME, " "), name.replace(/[-_ ]/g, "")]);
  const words = new Set(forms.flatMap((form) => form.replace(/\.\w+$/, "").match(WORD) ?? []));
  const beginnings = [...words].flatMap((word) => (/^\d/.test(word) ? [] : beginningsOf(word)));
  return wordsOfText([...new Set([...forms, ...beginnings])].join("\n").toWellFormed());
}

/** A prompt is matched by whole words, so that `cat` finds no cathedral. A name is matched by its words' beginnings. */
export function expressionOf({ text, field }: Term): string {
  const phrase = `"${wordsOfText(text).replaceAll('"', " ")}"`;
  const isIndexed = text.length <= BEGINNING.longest && text.match(WORD)?.[0] === text;
  const beginning = isIndexed || text.length < BEGINNING.shortest ? phrase : `${phrase}*`;
  const inPrompt = `prompt: ${text.endsWith("*") ? beginning : phrase}`;
  if (field) return field === "prompt" ? inPrompt : `${field}: ${beginning}`;
  return `(${inPrompt} OR {model lora workflow file error}: ${beginning})`;
}
