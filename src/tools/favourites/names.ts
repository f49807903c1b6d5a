// The names of favourite workflows' tools and arguments, in the letters that every client takes.
import { sha256 } from "../../base/hash.ts";

/** With `comfyui_run_` and a number it stays within 40 characters. */
const LONGEST = 25;

function plain(text: string): string {
  const words =
    text
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.join("_").slice(0, LONGEST).replace(/_$/, "");
}

/** A different name for each text, none of them `taken`. A text with no Latin letters gets a hash, which stays the same. */
export function namesFor(texts: string[], taken: string[] = []): string[] {
  const used = new Set(taken);
  return texts.map((text) => {
    const base = plain(text) || sha256(text).slice(0, 6);
    let name = base;
    for (let copy = 2; used.has(name); copy++) name = `${base}_${copy}`;
    used.add(name);
    return name;
  });
}

export function toolNamesFor(refs: string[]): string[] {
  return namesFor(refs.map((ref) => ref.replace(/^.*[:/\\](?=.)|(\.app)?\.(json|png)$/gi, ""))).map(
    (name) => `run_${name}`,
  );
}
