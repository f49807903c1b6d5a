// The installed node packs, and how each fared when ComfyUI loaded it.
import type { Context } from "../../services/context.ts";
import { findRoot } from "../install/locate.ts";
import { type Health, moduleOf, readHealth } from "../install/node-pack/health.ts";
import { listNodePacks, type NodePack } from "../install/node-packs.ts";
import { relationTo } from "../install/relation.ts";

/** `unknown`: no ComfyUI answers from this install. `empty`: it loaded, and has no nodes of its own. */
export const LOAD_STATES = ["loaded", "empty", "failed", "not_loaded", "disabled", "unknown"] as const;

export interface InstalledNodePack extends NodePack {
  state: (typeof LOAD_STATES)[number];
  nodes: string[];
  error?: string;
  traceback?: string;
}

/** Undefined where ComfyUI's folder is not known. */
export async function nodePacksOnDisk(context: Context): Promise<NodePack[] | undefined> {
  return context.comfy.server.install.root ? listNodePacks(context) : undefined;
}

/** Undefined where neither the disk nor the server says anything. */
export async function installedNodePacks(context: Context): Promise<InstalledNodePack[] | undefined> {
  const onDisk = await nodePacksOnDisk(context);
  const isElsewhere = onDisk && (await relationTo(await findRoot(context), context)).state === "elsewhere";
  const health: Health = isElsewhere ? { imports: new Map() } : await readHealth(context);
  const nodePacks = onDisk ?? seenByServer(health);
  if (!onDisk && !health.nodes && nodePacks.length === 0) return undefined;
  return nodePacks.map((nodePack) => ({ ...nodePack, ...conditionOf(nodePack, health) }));
}

function seenByServer({ nodes, imports }: Health): NodePack[] {
  const folders = new Set([...(nodes?.keys() ?? []), ...imports.keys()]);
  return [...folders].sort().map((folder) => ({ id: folder, folder, path: "", enabled: true, origin: "copy" }));
}

function conditionOf({ folder, enabled }: NodePack, health: Health): Omit<InstalledNodePack, keyof NodePack> {
  const nodes = health.nodes?.get(moduleOf(folder)) ?? [];
  const imported = health.imports.get(moduleOf(folder));
  if (!enabled) return { state: "disabled", nodes: [] };
  if (nodes.length) return { state: "loaded", nodes };
  if (imported?.error) return { state: "failed", nodes, ...imported };
  if (!health.nodes) return { state: "unknown", nodes };
  return { state: imported ? "empty" : "not_loaded", nodes };
}
