// Finding node packs: among the installed ones, and in the Registry.
import { Refusal } from "../../base/errors.ts";
import { nearest, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { Registry, type RegistryPack, statusOf } from "../../services/hubs/registry.ts";
import { copiesOf } from "../install/node-packs.ts";
import { type InstalledNodePack, installedNodePacks, nodePacksOnDisk } from "./installed.ts";

export interface PublishedNodePack {
  listing: RegistryPack;
  versions: { version: string; status: string }[];
}

export interface RegistryMatches {
  matches: { listing: RegistryPack; installed: boolean }[];
  total: number;
  /** The query is the name of a node, which the one match defines. */
  byNodeName: boolean;
}

/** Those that failed to import come first. */
export async function listInstalled(context: Context): Promise<InstalledNodePack[]> {
  const all = await installedNodePacks(context);
  // With nothing to go on, this throws the reason why the server does not answer.
  if (!all) await context.comfy.stats();
  return (all ?? []).sort((a, b) => Number(b.state === "failed") - Number(a.state === "failed"));
}

/** The installed copy, or else what the Registry lists. */
export async function findNodePack(id: string, context: Context): Promise<InstalledNodePack | PublishedNodePack> {
  const installed = (await installedNodePacks(context)) ?? [];
  const copies = copiesOf(id, installed);
  const copy = installed.find((each) => each === copies[0]);
  if (copy) return copy;

  const registry = new Registry(context.settings, context.signal);
  const listing = await registry.pack(id.trim());
  if (!listing) {
    const ids = installed.map((each) => each.id);
    const close = nearest(id, ids, 3).join(", ");
    throw new Refusal(
      "not_found",
      `${quote(id)} is neither installed nor in the Registry. Search with query.${close && ` Nearest installed: ${close}.`}`,
    );
  }
  const releases = await registry.versions(listing.id);
  return { listing, versions: releases.map((release) => ({ version: release.version, status: statusOf(release) })) };
}

export async function searchRegistry(
  query: string,
  { limit, offset }: { limit: number; offset: number },
  context: Context,
): Promise<RegistryMatches> {
  const registry = new Registry(context.settings, context.signal);
  const onDisk = (await nodePacksOnDisk(context)) ?? [];
  // The Registry gives whole pages, and an offset may fall inside one.
  const [first, skipped] = [Math.floor(offset / limit) + 1, offset % limit];
  const pages = skipped ? [first, first + 1] : [first];
  const results = await Promise.all(pages.map((page) => registry.search(query, { limit, page })));
  const found = results.flatMap(({ packs }) => packs).slice(skipped, skipped + limit);
  // Its search does not cover the names of nodes, which is what a workflow with a missing one offers.
  const definer = found.length || offset ? undefined : await registry.packOfClass(query.trim());
  const listings = definer ? [definer] : found;
  return {
    matches: listings.map((listing) => ({ listing, installed: copiesOf(listing.id, onDisk).length > 0 })),
    total: results[0]?.total ?? 0,
    byNodeName: Boolean(definer),
  };
}
