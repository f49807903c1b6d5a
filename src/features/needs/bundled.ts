// Download links from the bundled packs' manifests, for workflows that name a well-known model and give no link.
import { listPacks } from "../../bundled/index.ts";
import type { Manifest } from "../../bundled/manifest.ts";
import { formatOf } from "../../services/hubs/formats.ts";
import { baseName, nameIn } from "../../services/hubs/hub.ts";
import { isSameModel } from "../models/names.ts";
import type { ModelNeed } from "./models.ts";

type Entry = Manifest["models"][number];

/** Thousands of different models have these names. */
export const isCommonName = (name: string): boolean => /^(\w*_)?model[._]|^(pytorch_)?lora/i.test(name);

let knownModels: Promise<Map<string, Entry>> | undefined;

/** Empty for a page's link, where only the hub knows the name. */
export function entryName({ filename, url }: Entry): string {
  const link = URL.parse(url.includes("://") ? url : `https://${url}`);
  return filename?.replaceAll("\\", "/") ?? (link && formatOf(nameIn(link)) ? nameIn(link) : "");
}

async function readKnownModels(): Promise<Map<string, Entry>> {
  const entries = (await listPacks()).flatMap(({ manifest }) => manifest.models);
  const distinctive = entries.filter((entry) => !isCommonName(entryName(entry)));
  return new Map(distinctive.reverse().map((entry) => [`${entry.folder}/${entryName(entry)}`, entry]));
}

/** The bundled links to this model, in any precision. */
export async function bundledPrecisions({
  folder,
  name,
}: {
  folder?: string;
  name: string;
}): Promise<(Entry & { name: string })[]> {
  knownModels ??= readKnownModels();
  const entries = Array.from((await knownModels).values(), (entry) => ({ ...entry, name: entryName(entry) }));
  return entries.filter((entry) => entry.folder === folder && isSameModel(name, entry.name));
}

export async function addKnownSources(models: ModelNeed[]): Promise<void> {
  for (const model of models.filter(({ present }) => !present)) {
    knownModels ??= readKnownModels();
    const known = (await knownModels).get(`${model.folder}/${baseName(model.name)}`);
    if (!known || (model.url && model.url !== known.url)) continue;
    Object.assign(model, { url: known.url, size: known.size ?? model.size, sha256: model.sha256 ?? known.sha256 });
  }
}
