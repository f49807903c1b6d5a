// What a model's name suggests, for where the file is not there to be read.
import { stemOf } from "../../workflow/parameters/loras/request.ts";
import { type Family, familyCalled } from "./families.ts";

const PRECISION =
  /(?<![a-z\d])((nv|mx)?[fb]p?f?(4|8|16|32)|e4m3(fn)?|e5m2|nf4|int[48]|i?q\d(_[k01])?(_[sml])?|scaled|mixed|pruned|emaonly)(?![a-z\d])/g;

/** The family that any word of the name begins, as in `acme/ink-flux-lora`. */
export function familyInName(name: string): Family | undefined {
  const words = name.slice(0, 200).split(/(?<=[/ _-])/);
  return words.map((_, at) => familyCalled(words.slice(at).join(""))).find(Boolean);
}

/** A file's name without its folder, format and precision: `flux1 dev` for `flux1-dev-Q4_K_S.gguf`. */
export function wordsOfModel(file: string): string {
  return (
    stemOf(file)
      .toLowerCase()
      .replace(PRECISION, "")
      .match(/[\p{L}\p{N}]+(\.\d+)*/gu)
      ?.join(" ") ?? ""
  );
}

/** Whether two files are, by their names, one model in any precision. */
export function isSameModel(one: string, other: string): boolean {
  const [a, b] = [one, other].map((file) => wordsOfModel(file).replace(/[ .]/g, ""));
  return a !== "" && a === b;
}
