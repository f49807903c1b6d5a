// Node definitions from a file: what a server once answered at /object_info.
import { Refusal } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { readTextFile } from "../../base/text-file.ts";
import { type Catalogue, catalogueOf } from "../../workflow/catalogue.ts";

export async function readCatalogue(path: string): Promise<Catalogue> {
  const text = await readTextFile(path);
  if (text === undefined) throw new Refusal("not_found", `There is no file ${path}.`);
  let json: unknown;
  try {
    json = parseJson(text, { exact: false });
  } catch {}
  if (isObject(json) && Object.values(json).every((def) => isObject(def) && "input" in def)) return catalogueOf(json);
  throw new Refusal("invalid_file", `${path} is not a node catalogue. Save what the server answers at /object_info.`);
}
