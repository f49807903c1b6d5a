// The bundled packs, on a real catalogue in which their models are installed.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseJson } from "../../src/base/json.ts";
import { listPacks, readPack } from "../../src/bundled/index.ts";
import { catalogueOf, choicesOf } from "../../src/workflow/catalogue.ts";
import { compile } from "../../src/workflow/compile/index.ts";
import { prepare } from "../../src/workflow/parameters/index.ts";
import { SHARED } from "../support/needs.ts";

export const PACKS = await Promise.all((await listPacks()).map(({ name }) => readPack(name)));

export const documentOf = (name) => parseJson(PACKS.find((pack) => pack.name === name).workflow);
export const filesOf = ({ manifest }) => manifest.models.map(({ url }) => basename(url));

export function furnishedCatalogue() {
  const catalogue = catalogueOf(parseJson(readFileSync(join(SHARED, "corpus/object_info.core.json"), "utf8")));
  for (const pack of PACKS) {
    const files = [...filesOf(pack), "example.png"];
    for (const { class_type, inputs } of Object.values(compile(documentOf(pack.name), catalogue).prompt)) {
      for (const [input, value] of Object.entries(inputs).filter(([, value]) => files.includes(value))) {
        const choices = choicesOf(catalogue.get(class_type).input.required[input]);
        if (!choices.includes(value)) choices.push(value);
      }
    }
  }
  return catalogue;
}

export const prepared = (name, catalogue, overrides = {}) =>
  prepare(documentOf(name), catalogue, { overrides, seeds: "fresh" });
