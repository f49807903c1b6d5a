// Searching Civitai's models. It leaves out those for adults unless asked, and we do not ask.
import { type File, folderOf, typesIn, type Version } from "../civitai.ts";
import { requestJson } from "../request.ts";
import { type FoundModel, MOST_PAGES, type Search } from "./search.ts";

/** It finds the words first and filters that page afterwards, so a short page would often come back empty. */
const PAGE_SIZE = 50;

interface Model {
  id: number;
  name: string;
  type?: string;
  allowCommercialUse?: string | string[];
  allowNoCredit?: boolean;
  stats?: { downloadCount?: number };
  modelVersions?: (Version & { availability?: string })[];
}

/** Civitai has no named licences, only what each author permits. */
function licenceOf({ allowCommercialUse, allowNoCredit }: Model): string | undefined {
  if (allowCommercialUse === undefined) return undefined;
  const uses =
    String(allowCommercialUse)
      .match(/\w+/g)
      ?.filter((use) => use !== "None") ?? [];
  const use = uses.length ? `commercial use: ${uses.join(", ")}` : "no commercial use";
  return allowNoCredit === false ? `${use}; credit required` : use;
}

/** The newest first. */
function versionsOf(model: Model): FoundModel[] {
  const primaryFirst = (a: File, b: File): number => Number(b.primary ?? false) - Number(a.primary ?? false);
  return (model.modelVersions ?? []).map((version) => ({
    title: [model.name, version.name].join(" ").trim(),
    page: `https://civitai.com/models/${Number(model.id)}?modelVersionId=${Number(version.id)}`,
    base: version.baseModel,
    triggers: version.trainedWords,
    licence: licenceOf(model),
    downloads: model.stats?.downloadCount,
    needsToken: version.availability === "EarlyAccess",
    files: (version.files ?? []).toSorted(primaryFirst).map((file) => ({
      name: file.name,
      url: `https://civitai.com/api/download/models/${Number(version.id)}?fileId=${Number(file.id)}`,
      size: file.sizeKB && Math.round(file.sizeKB * 1024),
      folder: folderOf(file, model.type),
    })),
  }));
}

export const searchCivitai: Search = async ({ words, folder, civitaiBases = [], narrow, limit }, reach) => {
  const { COMFYUI_CIVITAI_URL: base, CIVITAI_TOKEN: token } = reach.settings;
  const url = new URL(`${base}/api/v1/models`);
  const login = { origin: url.origin, setting: "CIVITAI_TOKEN", token };
  url.search = String(
    new URLSearchParams({ limit: `${PAGE_SIZE}`, sort: "Most Downloaded", ...(words && { query: words }) }),
  );
  for (const type of folder ? typesIn(folder) : []) url.searchParams.append("types", type);
  for (const name of civitaiBases) url.searchParams.append("baseModels", name);

  const found: FoundModel[] = [];
  for (let page = 0; page < MOST_PAGES && found.length < limit; page++) {
    const { items, metadata } = await requestJson<{ items: Model[]; metadata?: { nextCursor?: string | number } }>(
      { url, login },
      reach,
    );
    found.push(...items.flatMap((model) => versionsOf(model).map(narrow).find(Boolean) ?? []));
    if (!metadata?.nextCursor) break;
    url.searchParams.set("cursor", String(metadata.nextCursor));
  }
  return found.slice(0, limit);
};
