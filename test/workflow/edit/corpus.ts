// The real workflows beside the repository, each with the prompt that the editor made of it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../../../src/base/json.ts";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { SHARED } from "../../support/needs.ts";

export const SETS = { templates: "core", community: "packs", derived: "packs" };

export const objectInfoOf = (set) => join(SHARED, `corpus/object_info.${SETS[set] ?? "many-packs"}.json`);

const loaded = new Map();

export function corpus(set) {
  if (!loaded.has(set)) {
    const catalogue = catalogueOf(parseJson(readFileSync(objectInfoOf(set), "utf8")));
    const folder = join(SHARED, "corpus", set);
    const entries = readdirSync(join(folder, "expected"))
      .sort()
      .map((name) => {
        const path = join(folder, "workflows", name);
        const expected = parseJson(readFileSync(join(folder, "expected", name), "utf8")).prompt;
        const complete = Object.values(expected).every((node) => catalogue.has(node.class_type));
        return { name, path, text: readFileSync(path, "utf8"), expected, complete, catalogue };
      });
    loaded.set(set, entries);
  }
  return loaded.get(set);
}

export const wholeCorpus = () => Object.keys(SETS).flatMap(corpus);
