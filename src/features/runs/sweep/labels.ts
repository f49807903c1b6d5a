import { quote } from "../../../base/text.ts";

type Values = Record<string, unknown>;

const LONGEST_VALUE = 60;

/** Where texts begin to differ, moved back to the start of a word or folder name. */
function sharedStart(texts: string[]): number {
  const [first = ""] = texts;
  let length = 0;
  while (length < first.length && texts.every((text) => text[length] === first[length])) length++;
  return /^.*[\s/\\]/s.exec(first.slice(0, length))?.[0].length ?? 0;
}

/** For each cell, a `key=value` for each key. Long texts lose the start that they share, to keep what differs. */
export function labelsOf(cells: Values[]): string[][] {
  const columns = Object.keys(cells[0] ?? {}).map((key) => {
    const values = cells.map((cell) => cell[key]);
    const texts = values.map((value) => (typeof value === "string" ? value : ""));
    const cut = texts.some((text) => text.length > LONGEST_VALUE) && new Set(texts).size > 1 ? sharedStart(texts) : 0;
    return values.map((value, index) => `${key}=${quote(cut ? `…${texts[index]?.slice(cut)}` : value, LONGEST_VALUE)}`);
  });
  return cells.map((_, index) => columns.map((column) => column[index] as string));
}
