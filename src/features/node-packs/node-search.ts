// Searching the installed node classes by words, types, category and node pack.
import { matcher } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type Catalogue, type NodeDef, nodePackFolderOf, typeName } from "../../workflow/catalogue.ts";
import { type NodeClass, nodeClassOf } from "./node.ts";

/** Stands for the node pack of ComfyUI's own nodes. */
export const CORE = "core";

export interface NodeQuery {
  query?: string;
  input_type?: string;
  output_type?: string;
  category?: string;
  pack?: string;
}

export interface FoundNode extends NodeClass {
  /** The types that it takes by link alone. */
  socketTypes: string[];
  outputTypes: string[];
}

const WIDGET_TYPES = /^(INT|FLOAT|STRING|BOOLEAN|COMBO|COMFY_DYNAMIC(COMBO|GROUP)_V3)$/;

const nodePackOf = (definition: NodeDef): string => nodePackFolderOf(definition) ?? CORE;

/** The best match first. */
export async function searchNodes(query: NodeQuery, { comfy }: Context): Promise<FoundNode[]> {
  const since = performance.now();
  let found = search(await comfy.catalogue.all(), query);
  if (!found.length) found = search(await comfy.catalogue.all({ since }), query);
  return found.map(([name, definition]) => ({
    ...nodeClassOf(name, definition),
    socketTypes: [...new Set(inputTypes(definition))].filter((type) => !WIDGET_TYPES.test(type)),
    outputTypes: outputTypes(definition),
  }));
}

function search(catalogue: Catalogue, query: NodeQuery): [string, NodeDef][] {
  const words = query.query?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const [inCategory, inNodePack] = [matcher(query.category), matcher(query.pack)];
  const has = (types: string[], wanted?: string): boolean =>
    !wanted || types.some((type) => type.toUpperCase() === wanted.toUpperCase());
  const scored = [...catalogue]
    .filter(
      ([, node]) =>
        inCategory(node.category ?? "") &&
        inNodePack(nodePackOf(node)) &&
        has(inputTypes(node), query.input_type) &&
        has(outputTypes(node), query.output_type),
    )
    .map((entry) => ({ entry, ...match(entry, words) }));
  // One common word, such as "image", would otherwise bring in half of the catalogue.
  const mostWords = scored.reduce((most, { matched }) => Math.max(most, matched), Math.min(words.length, 1));
  return scored
    .filter(({ matched }) => matched === mostWords)
    .sort((a, b) => b.score - a.score || a.entry[0].length - b.entry[0].length)
    .map(({ entry }) => entry);
}

/** A word counts most in the name. Paid and retired nodes go behind free ones that match as well. */
function match([name, node]: [string, NodeDef], words: string[]): { matched: number; score: number } {
  const fields: [text: string, weight: number][] = [
    [`${name} ${node.display_name ?? ""}`, 4],
    [`${node.search_aliases?.join(" ") ?? ""} ${node.category ?? ""} ${nodePackOf(node)}`, 3],
    [node.description ?? "", 2],
  ];
  const weights = words.flatMap(
    (word) => fields.find(([text]) => String(text).toLowerCase().includes(word))?.[1] ?? [],
  );
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return { matched: weights.length, score: total - (node.api_node || node.deprecated ? 1.5 : 0) };
}

function inputTypes({ input }: NodeDef): string[] {
  return Object.values({ ...input?.required, ...input?.optional }).flatMap(([type, options]) =>
    ((options?.template as { allowed_types?: string } | undefined)?.allowed_types ?? typeName(type)).split(","),
  );
}

function outputTypes({ output = [] }: NodeDef): string[] {
  return output.flatMap((type) => typeName(type).split(","));
}
