// What might stand for a missing model that has no link. Only names are compared, so each is offered and none is taken.
import { deadline, pool, within } from "../../base/async.ts";
import { unlessRefused } from "../../base/errors.ts";
import { CORE_TEMPLATES, gallery, templateRoute } from "../../services/comfy/templates.ts";
import type { Context } from "../../services/context.ts";
import { baseName } from "../../services/hubs/hub.ts";
import { parseWorkflow } from "../../workflow/read.ts";
import { findModels, KINDS } from "../models/find/index.ts";
import { isSameModel, wordsOfModel } from "../models/names.ts";
import { bundledPrecisions, isCommonName } from "../needs/bundled.ts";
import { modelSources, nodesOf } from "../needs/claims.ts";
import type { ModelNeed } from "../needs/models.ts";
import { installedPrecisions } from "../needs/precisions.ts";

const MOST_SHOWN = 3;
/** A hub is asked a few times for each. */
const MOST_SEARCHED = 5;
const TEMPLATES_MS = 3000;
const HUBS_MS = 6000;

export interface Candidate {
  name: string;
  /** `installed`, a bundled `pack`, a `template`, or a hub's name. */
  from: string;
  url?: string;
  size?: number;
}

/** The links in the gallery's templates, those whose names are likest first, for as long as there is time. */
async function linksInTemplates(needs: ModelNeed[], { comfy, signal }: Context): Promise<Candidate[]> {
  const leads = needs.map(({ name }) => /\p{L}+|.*/u.exec(wordsOfModel(name))?.[0] ?? "");
  const mentions = (text: string): boolean => leads.some((lead) => text.toLowerCase().includes(lead));
  const templates = (await gallery(comfy.http))
    .flatMap((section) => section.templates)
    .filter(({ openSource, tags }) => openSource !== false && !tags?.includes("API"))
    .sort((a, b) => Number(mentions(`${b.name} ${b.models}`)) - Number(mentions(`${a.name} ${a.models}`)));
  const links: Candidate[] = [];
  const stop = deadline(TEMPLATES_MS, signal);
  async function read({ name }: { name: string }): Promise<void> {
    if (stop.aborted) return;
    const text = await (await comfy.http.request(templateRoute(CORE_TEMPLATES, name))).text();
    const file = mentions(text) ? unlessRefused(() => parseWorkflow(text)) : undefined;
    if (file?.format !== "ui") return;
    for (const [name, { url, size }] of modelSources(file.document, nodesOf(file.document)))
      if (url) links.push({ name, from: "template", url, size });
  }
  await within(
    TEMPLATES_MS,
    pool(templates, 4, (template) => read(template).catch(() => {})),
  );
  return links;
}

/** Neither hub searches file names, so models are found by the first words of the name, and their files compared. */
async function onHubs({ name, folder }: ModelNeed, context: Context): Promise<Candidate[]> {
  const words = wordsOfModel(baseName(name).replace(/([a-z])([A-Z])/g, "$1_$2")).split(" ");
  const query = words
    .filter((word) => !/^v?[\d.]+$/.test(word))
    .slice(0, 2)
    .join(" ");
  const request = {
    query,
    kind: KINDS.find((kind) => kind === folder),
    limit: 2,
    wantsFile: (other: string) => isSameModel(name, other),
  };
  const results = await findModels(request, { ...context, signal: deadline(HUBS_MS, context.signal) });
  return results.flatMap(({ hub, models }) =>
    models.flatMap(({ files }) => files.map(({ name, url, size }) => ({ name, from: hub, url, size }))),
  );
}

/** For each model: another precision that is installed, then links that the bundle, the templates and the hubs have. */
export async function findCandidates(needs: ModelNeed[], context: Context): Promise<Map<ModelNeed, Candidate[]>> {
  const named = needs.filter(({ name }) => !isCommonName(baseName(name)) && wordsOfModel(name));
  const orNone = <T>(finding: Promise<T[]>): Promise<T[]> => finding.catch(() => []);
  const inTemplates = named.length ? await orNone(linksInTemplates(named, context)) : [];
  const found = named.map(async (need, at): Promise<[ModelNeed, Candidate[]]> => {
    const isExact = ({ name }: Candidate): boolean => name === baseName(need.name);
    const installed = (await orNone(installedPrecisions(need, context))).map(({ name, bytes }) => ({
      name,
      from: "installed",
      size: bytes,
    }));
    const known: Candidate[] = [
      ...(await bundledPrecisions(need)).map(({ name, url, size }) => ({ name, from: "pack", url, size })),
      ...inTemplates.filter(({ name }) => isSameModel(need.name, name)),
    ];
    const searched = known.some(isExact) || at >= MOST_SEARCHED ? [] : await orNone(onHubs(need, context));
    const links = [...known, ...searched]
      .filter((link, place, all) => all.findIndex(({ url }) => url === link.url) === place)
      .filter(({ name }) => !installed.some((file) => baseName(file.name) === name))
      .sort((a, b) => Number(isExact(b)) - Number(isExact(a)));
    return [need, [...installed.slice(0, MOST_SHOWN), ...links.slice(0, MOST_SHOWN)]];
  });
  const candidates = new Map(await Promise.all(found));
  context.signal.throwIfAborted();
  return candidates;
}
