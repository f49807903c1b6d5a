// Reading every node definition. With many packs and models that is 100 MB, nearly all of it the same lists of models
// over and over, so it is parsed a piece at a time and each list is kept once.
import { decodeText } from "../../base/decode.ts";
import { sha256 } from "../../base/hash.ts";
import { isObject } from "../../base/json.ts";
import { piecesOf } from "../../base/json-stream.ts";
import { LIMITS } from "../../base/limits.ts";
import { chunksOf } from "../../base/net/body.ts";
import { collectGarbage } from "../../base/runtime/memory.ts";
import { type Catalogue, catalogueOf, type NodeDef } from "../../workflow/catalogue.ts";
import type { Http } from "./http.ts";

const PATH = "/api/object_info";
const WHAT = "The server's node catalogue";
const PIECE_BYTES = 4_000_000;
const SHORTEST_SHARED_LIST = 20;

/** Puts the list that `known` has in place of each equal one within `value`. */
function shareLists(value: unknown, known: Map<string, unknown>): unknown {
  if (Array.isArray(value) && value.length >= SHORTEST_SHARED_LIST) {
    const key = sha256(JSON.stringify(value));
    if (!known.has(key)) known.set(key, value);
    return known.get(key);
  }
  if (!Array.isArray(value) && !isObject(value)) return value;
  const parts = value as Record<string, unknown>;
  for (const key in parts) parts[key] = shareLists(parts[key], known);
  return value;
}

/** `chunks` are UTF-8. `parse` is given a few classes at a time, as the text of an object. */
export async function catalogueIn(
  chunks: AsyncIterable<Uint8Array>,
  parse: (text: string) => unknown,
): Promise<Catalogue> {
  const catalogue = new Map<string, NodeDef>();
  const lists = new Map<string, unknown>();
  for await (const piece of piecesOf(chunks, PIECE_BYTES)) {
    if (catalogue.size > 0) collectGarbage();
    const classes = shareLists(parse(decodeText(piece, WHAT)), lists);
    for (const [name, definition] of catalogueOf(classes)) catalogue.set(name, definition);
  }
  return catalogue;
}

export function fetchCatalogue(http: Http): Promise<Catalogue> {
  return http.send(PATH, { timeoutMs: 120_000 }, (response) =>
    catalogueIn(chunksOf(response, LIMITS.catalogueBytes, WHAT), (text) => http.parse(text, PATH, { exact: false })),
  );
}
