// Text as the word index takes it, and terms as its query language.
import type { Term } from "./query.ts";

/** These scripts put no space between words, so each character counts as one. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;
const WORD_IN_NAME = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu;
/** A shorter beginning would match a large part of the index. */
const SHORTEST_BEGINNING = 3;

export const wordsOfText = (text: string): string => text.normalize("NFC").replace(UNSPACED, " $& ");

/** `JapaneseInk_v2` is found whole, and by `ink`. */
export function wordsOfNames(names: string[]): string {
  const forms = names.flatMap((name) => [name, name.replace(WORD_IN_NAME, " "), name.replace(/[-_ ]/g, "")]);
  return wordsOfText([...new Set(forms)].join("\n"));
}

/** A prompt is matched by whole words, so that `cat` finds no cathedral. A name is matched by its words' beginnings. */
export function expressionOf({ text, field }: Term): string {
  const phrase = `"${wordsOfText(text).replaceAll('"', " ")}"`;
  const beginning = text.length < SHORTEST_BEGINNING ? phrase : `${phrase}*`;
  const inPrompt = `prompt: ${text.endsWith("*") ? beginning : phrase}`;
  if (field) return field === "prompt" ? inPrompt : `${field}: ${beginning}`;
  return `(${inPrompt} OR {model lora workflow file error}: ${beginning})`;
}
