// The models of a plan, and whether they fit.

import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import type { Context } from "../../services/context.ts";
import { fetchModel } from "../models/download/fetch.ts";
import { canWriteModels, checkRoom, volumeOf } from "../models/download/place.ts";
import { type Download, planDownload, readSite, type Site } from "../models/download/plan.ts";
import { type ModelNeed, modelPath } from "../needs/models.ts";
import { findCandidates } from "./candidates.ts";
import { fail, type Item, mark } from "./item.ts";

const MAX_MODELS = 200;

export interface ModelPlan {
  items: Item[];
  downloads: { item: Item; download: Download }[];
  /** On the disk that takes most. */
  free?: number;
}

async function planOne(need: ModelNeed, item: Item, site: Site, context: Context): Promise<Download | undefined> {
  const { url, folder, name, sha256 } = need;
  if (!url) return undefined;
  try {
    const download = await planDownload({ url, folder, filename: name || undefined, sha256 }, context, site);
    const { remote, way } = download;
    Object.assign(item, { name: modelPath(download), size: remote.size ?? need.size });
    if (way.by === "hand") {
      const place = { folder: download.folder, name: download.name };
      return mark(item, "unresolved", { kind: "manual_model", place, url: remote.url.href, why: way.why });
    }
    const source = remote.url.host + remote.url.pathname.replace(/^(\/[^/]+\/[^/]+)\/(resolve|raw|releases)\/.*/, "$1");
    item.detail = { kind: "download", source };
    return download;
  } catch (error) {
    const isByHand = error instanceof Unreachable && folder && !site.manager && !canWriteModels(context.comfy.server);
    return isByHand
      ? mark(item, "unresolved", { kind: "manual_model", place: { folder, name }, url })
      : fail(item, error, context.signal);
  }
}

/** Half of a workflow's models are of no use, so a disk that cannot take all of its share refuses the plan. */
async function freeSpace(downloads: Download[]): Promise<number | undefined> {
  const writes = downloads.flatMap(({ way }) => (way.by === "disk" ? [way] : []));
  const placed = await Promise.all(writes.map(async (way) => ({ ...way, ...(await volumeOf(way.file)) })));
  const volumes = Array.from(Map.groupBy(placed, ({ id }) => id).values(), (files) => ({
    ...(files[0] as (typeof placed)[number]),
    bytes: files.reduce((sum, { remaining }) => sum + remaining, 0),
  }));
  for (const { bytes, free, file } of volumes) checkRoom(bytes, free, file);
  return volumes.sort((a, b) => b.bytes - a.bytes)[0]?.free;
}

/** Each need also learns the size that its host gives. */
export async function planModels(needs: ModelNeed[], expectsFolders: boolean, context: Context): Promise<ModelPlan> {
  if (needs.length === 0) return { items: [], downloads: [] };
  if (needs.length > MAX_MODELS)
    throw new Refusal("limit_exceeded", `A plan takes at most ${MAX_MODELS} models, and this one has ${needs.length}.`);
  const site = { ...(await readSite(context)), expectsFolders };
  const items = needs.map(
    (need): Item => ({ kind: "model", name: modelPath(need), state: "planned", size: need.size }),
  );
  const unlinked = needs.filter(({ url }) => !url);
  const [candidates, planned] = await Promise.all([
    findCandidates(unlinked, context),
    Promise.all(needs.map((need, at) => planOne(need, items[at] as Item, site, context))),
  ]);
  for (const [at, need] of needs.entries()) {
    const item = items[at] as Item;
    need.size = item.size;
    if (!need.url) mark(item, "unresolved", { kind: "no_link", candidates: candidates.get(need) ?? [] });
  }
  const downloads = planned.flatMap((download, at) => (download ? [{ item: items[at] as Item, download }] : []));
  return { items, downloads, free: await freeSpace(downloads.map(({ download }) => download)) };
}

/** One at a time, since one connection fills most lines. */
export async function fetchModels({ downloads }: ModelPlan, context: Context): Promise<void> {
  const total = downloads.reduce((sum, { item }) => sum + (item.size ?? 0), 0);
  let before = 0;
  for (const [at, { item, download }] of downloads.entries()) {
    const size = item.size ?? 0;
    const progress: Context["progress"] = ({ message, fraction = 0 }) =>
      context.progress({
        message: `model ${at + 1} of ${downloads.length}, ${message}`,
        fraction: total ? (before + fraction * size) / total : undefined,
      });
    try {
      const fetched = await fetchModel(download, { ...context, progress });
      mark(item, fetched.state, { kind: "fetched", fetched });
    } catch (error) {
      fail(item, error, context.signal);
    }
    before += size;
  }
}
