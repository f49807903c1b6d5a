// Text for a widget that the editor rewrites: it strips `//` comments and turns `{a|b}` into one choice.
import type { Draft } from "./draft.ts";

const JSON_OBJECT = /^\{\s*["'][^"']*["']\s*:/;

/** There is no escape for a slash, but an empty choice after it keeps a comment from starting. */
function withoutComments(text: string): string {
  return text.replace(/\/(?=[/*])/g, "/{}");
}

/** The widget text that runs as exactly this text. */
export function literally(text: string): string {
  return withoutComments(text.replace(/[{}]/g, "\\$&"));
}

/** The widget text that keeps real `{a|b}` choices, and runs all else as typed: URLs, JSON and lone braces. */
export function keepingChoices(text: string): string {
  const open: { at: number; divided: boolean }[] = [];
  const choices = new Set<number>();
  for (const { 0: token, index } of text.matchAll(/\\.|[{|}]/gs)) {
    if (token === "{") open.push({ at: index, divided: false });
    const block = token === "}" ? open.pop() : open.at(-1);
    if (block && token === "|") block.divided = true;
    if (block?.divided && token === "}" && !JSON_OBJECT.test(text.slice(block.at, block.at + 100))) {
      choices.add(block.at).add(index);
    }
  }
  return withoutComments(
    text.replace(/\\.|[{}]/gs, (token, at) => (token[1] || choices.has(at) ? token : `\\${token}`)),
  );
}

/** Writes each choice that compiling has just made back to its widget, so that the document says what ran. */
export function pinChoices(draft: Draft): void {
  const { wiring } = draft;
  const made = wiring.ports.flatMap((port) => {
    const source = wiring.source(port);
    if (!source?.expands) return [];
    const [saved, text] = [String(draft.get(source)), String(wiring.value(port))];
    return saved.includes("|") && saved !== literally(text) ? [{ source, text }] : [];
  });
  for (const { source, text } of made) draft.set(source, literally(text));
}
