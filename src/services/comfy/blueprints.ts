// Blueprints: the ready-made subgraphs that ComfyUI and its node packs offer.
import { ifFound } from "../../base/net/errors.ts";
import type { Http } from "./http.ts";

export interface Blueprint {
  id: string;
  /** Its file's name. One that several share begins with its node pack, as in `my-pack/Sharpen`. */
  name: string;
}

interface Listed {
  name?: string;
  info?: { node_pack?: string };
}

/** None on a server from before blueprints. */
export async function listBlueprints(http: Http): Promise<Blueprint[]> {
  const all = Object.entries((await ifFound(http.json<Record<string, Listed>>("/api/global_subgraphs"))) ?? {});
  const byName = Map.groupBy(all, ([, entry]) => entry?.name);
  return all.flatMap(([id, entry]) => {
    if (typeof entry?.name !== "string") return [];
    const nodePack = byName.get(entry.name)?.[1] && /^custom_nodes\.(.+)/.exec(entry.info?.node_pack ?? "")?.[1];
    return { id, name: nodePack ? `${nodePack}/${entry.name}` : entry.name };
  });
}

/** The JSON of a workflow whose only node is the subgraph. */
export async function readBlueprint(http: Http, { id }: Blueprint): Promise<string | undefined> {
  return (await http.json<{ data?: string } | null>(`/api/global_subgraphs/${encodeURIComponent(id)}`))?.data;
}
