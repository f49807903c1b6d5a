// Node definitions from a file: what a server once answered at /object_info.
import { open } from "node:fs/promises";
import { decoderOf } from "../../base/decode.ts";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { isObject, parseJson } from "../../base/json.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { catalogueIn } from "./whole-catalogue.ts";

/** Windows PowerShell saves a reply as UTF-16. */
async function* asUtf8(chunks: AsyncIterable<Uint8Array>, path: string): AsyncIterable<Uint8Array> {
  const decode = decoderOf(path);
  for await (const chunk of chunks) yield Buffer.from(decode(chunk, false));
  decode(new Uint8Array());
}

export async function readCatalogue(path: string): Promise<Catalogue> {
  await using file = await ifPresent(open(path));
  if (!file) throw new Refusal("not_found", `There is no file ${path}.`);
  return await catalogueIn(asUtf8(file.createReadStream({ autoClose: false }), path), (text) => {
    let json: unknown;
    try {
      json = parseJson(text, { exact: false });
    } catch {}
    if (isObject(json) && Object.values(json).every((def) => isObject(def) && "input" in def)) return json;
    throw new Refusal("invalid_file", `${path} is not a node catalogue. Save what the server answers at /object_info.`);
  });
}
