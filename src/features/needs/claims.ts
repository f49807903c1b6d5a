// What a workflow file says about where its nodes and models come from. All of it is a stranger's text.
import { isObject } from "../../base/json.ts";
import { repositoryOf } from "../../services/hubs/github.ts";
import { asSha256, baseName, nameIn } from "../../services/hubs/hub.ts";
import { type Document, type GraphNode, graphsOf, subgraphsOf } from "../../workflow/document.ts";
import { groupNodeData } from "../../workflow/nodes/group-node.ts";
import { quirkOf } from "../../workflow/nodes/quirks.ts";

export const CORE = "comfy-core";

/** A node pack, by Registry id or GitHub's `owner/repo`; at least one is there. */
export interface NodePackName {
  id?: string;
  repository?: string;
  version?: string;
}

export interface ModelSource {
  url?: string;
  folder?: string;
  sha256?: string;
  size?: number;
}

/** A link in a note, and a size if one follows it, as in `[a](https://…) (1.2 GB)`. */
const NOTED_LINK = /(https:\/\/[^\s)<>"\]]{1,500})\)?(?:[ (:~-]{1,5}(\d{1,4}(?:\.\d{1,3})?) ?([GM])i?B)?/g;

function matching(value: unknown, shape: RegExp): string | undefined {
  return typeof value === "string" && shape.test(value) ? value : undefined;
}

export const asNodePackId = (value: unknown): string | undefined => matching(value, /^\w[\w.-]{0,99}$/);

/** Every real node of every graph, switched off or not. */
export function nodesOf(document: Document): GraphNode[] {
  const subgraphs = subgraphsOf(document);
  return graphsOf(document)
    .flatMap((graph) => graph.nodes)
    .flatMap((node) => groupNodeData(document, node.type)?.nodes ?? node)
    .filter((node) => !subgraphs.has(node.type));
}

export function claimedNodePack({ properties = {} }: GraphNode): NodePackName | undefined {
  const id = asNodePackId(properties?.cnr_id);
  const repository = repositoryOf(`github.com/${properties?.aux_id}`);
  return id || repository ? { id, repository, version: matching(properties.ver, /^\d+(\.\d+){1,3}$/) } : undefined;
}

/** The node packs that an older Manager listed for the workflow as a whole. */
export function listedNodePacks({ extra }: Document): NodePackName[] {
  return Object.keys(isObject(extra?.node_versions) ? extra.node_versions : {})
    .map((key) => ({ id: asNodePackId(key), repository: repositoryOf(`github.com/${key}`) }))
    .filter(({ id, repository }) => (id || repository) && id !== CORE);
}

/** The entries of a `models` list, by name. */
export function declaredModels(list: unknown): [name: string, source: ModelSource][] {
  return (Array.isArray(list) ? list : []).filter(isObject).flatMap(({ name, url, directory, hash, hash_type }) => {
    const source = {
      url: matching(url, /^https?:\/\/[^\n\r]{1,2000}$/),
      folder: matching(directory, /^\w[\w./ -]{0,80}$/),
      sha256: /^sha-?256$/i.test(`${hash_type ?? "sha256"}`) ? asSha256(hash) : undefined,
    };
    return typeof name === "string" ? [[name, source] as [string, ModelSource]] : [];
  });
}

/** For a file whose name another has too, in another subfolder: only what is declared for this very one. */
export function exactSource(name: string, document: Document, nodes: GraphNode[]): ModelSource | undefined {
  const isIt = (value: unknown): boolean => typeof value === "string" && value.replaceAll("\\", "/") === name;
  const ofItsLoaders = nodes
    .filter((node) => Object.values(node.widgets_values ?? []).some(isIt))
    .flatMap((node) => declaredModels(node.properties?.models))
    .filter(([declared]) => isIt(declared) || declared === baseName(name));
  return (ofItsLoaders[0] ?? declaredModels(document.models).find(([declared]) => isIt(declared)))?.[1];
}

/** By file name without its subfolder. What a loader declares wins over a link in a note. */
export function modelSources(document: Document, nodes: GraphNode[]): Map<string, ModelSource> {
  const sources = new Map<string, ModelSource>();
  const notes = nodes.filter((node) => quirkOf(node)?.role === "inert").flatMap((node) => node.widgets_values);
  for (const [, url = "", amount, unit] of notes
    .filter((text) => typeof text === "string")
    .join("\n")
    .matchAll(NOTED_LINK)) {
    const link = URL.parse(url.replace(/[.,;]+$/, ""));
    const size = amount ? Math.round(Number(amount) * (unit === "G" ? 1e9 : 1e6)) : undefined;
    if (link && !sources.get(nameIn(link))?.size) sources.set(nameIn(link), { url: link.href, size });
  }
  const owners = [document, ...graphsOf(document).flatMap((graph) => graph.nodes.map((node) => node.properties))];
  for (const [name, declared] of owners.flatMap((owner) => declaredModels(owner?.models))) {
    const noted = sources.get(baseName(name));
    sources.set(baseName(name), { ...declared, url: declared.url ?? noted?.url, size: noted?.size });
  }
  return sources;
}
