// What each file format can do. An editor changes text in place, so that every other byte stays.

export type Path = readonly (string | number)[];

export interface Editor {
  /** Throws on text that is not valid. A file with nothing in it is an empty map. */
  parse(text: string): unknown;
  /** Adds or replaces one value. The map or list that is to hold it exists. */
  set(text: string, path: Path, value: unknown): string;
  /** Takes out one value that exists. */
  remove(text: string, path: Path): string;
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], root);
}

/** `nest(["a", 0], 1)` is `{a: [1]}`. */
export function nest(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

export function splice(text: string, start: number, end: number, insert = ""): string {
  return text.slice(0, start) + insert + text.slice(end);
}

export function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Where the line's text ends, before its line break. */
export function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}

/** Takes out whole lines with the break before them, which undoes adding them after the end of a line. */
export function cutLines(text: string, from: number, to: number): string {
  const [head, tail] = [text.slice(0, startOfLine(text, from)), text.slice(endOfLine(text, to))];
  return head ? head.replace(/\r?\n$/, "") + tail : tail.replace(/^\r?\n/, "");
}
