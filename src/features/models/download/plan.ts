// Deciding how one model reaches the server. Every guard is met here, and nothing is written.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { quote } from "../../../base/text.ts";
import { findManager, type ManagedModel, type Manager } from "../../../services/comfy/manager.ts";
import type { Context } from "../../../services/context.ts";
import { formatOf } from "../../../services/hubs/formats.ts";
import { baseName } from "../../../services/hubs/hub.ts";
import { modelsListedBy } from "../../../services/hubs/manager-models.ts";
import { checkCeiling, checkLink, findRemote, type Remote, type Wanted } from "../../../services/hubs/remote.ts";
import { shown } from "../../../services/hubs/request.ts";
import { candidateFolders, canWriteModels, type Place, placeOf } from "./place.ts";
import { isRemnant } from "./remnant.ts";
import { bytesFetched } from "./transfer.ts";

export interface ModelRequest extends Wanted {
  folder?: string;
}

export type Way =
  /** `file` is where it is on this machine, if it is here. */
  | { by: "present"; file?: string }
  /** `file` is the likeliest place, and `remaining` leaves out what an earlier try fetched. */
  | { by: "disk"; file: string; remaining: number; replacesRemnant?: true }
  | { by: "manager"; manager: Manager; entry: ManagedModel }
  | { by: "hand"; why: string };

export interface Download extends Place {
  remote: Remote;
  way: Way;
}

export const NO_WAY = "COMFYUI_ROOT is not set and the server has no ComfyUI-Manager";

/** What the plans of several models share, read once. */
export interface Site {
  folders: string[];
  manager?: Manager;
  /** The only models that Manager will fetch. Undefined if it fetches any. */
  listed(): Promise<ManagedModel[] | undefined>;
  /** Packs are about to be installed, and may add model folders. */
  expectsFolders?: boolean;
}

export async function readSite(context: Context): Promise<Site> {
  const { comfy } = context;
  const [folders, manager] = await Promise.all([
    comfy.files.modelFolders(),
    canWriteModels(comfy.server) ? undefined : findManager(comfy.http),
  ]);
  let list: Promise<ManagedModel[] | undefined> | undefined;
  return { folders, manager, listed: async () => (list ??= manager && modelsListedBy(manager, context)) };
}

function nameFor({ filename }: Wanted, remote: Remote): string {
  if (!filename) return remote.name;
  const given = formatOf(filename);
  if (!given) return filename + /\.\w+$/.exec(remote.name)?.[0];
  if (given === remote.format) return filename;
  throw new Refusal(
    "invalid_argument",
    `${quote(remote.name)} is a ${remote.format.name} file, and cannot be saved as ${quote(filename)}.`,
  );
}

async function throughManager({ folder, name }: Place, remote: Remote, site: Site, context: Context): Promise<Way> {
  const { manager, listed } = site;
  if (!manager) return { by: "hand", why: NO_WAY };
  const filename = baseName(name);
  const save_path = `${folder}/${name}`.slice(0, -filename.length - 1);
  const own = { name: filename, type: folder, base: "", save_path, filename, url: remote.url.href };
  // The list names Hugging Face itself, whichever mirror we use.
  const isIt = (model: ManagedModel): boolean =>
    model.filename === filename &&
    [model.url, model.url.replace("https://huggingface.co", context.settings.HF_ENDPOINT)].some(
      (url) => url.split("?")[0] === shown(remote.url),
    );
  const why = `COMFYUI_ROOT is not set and ComfyUI-Manager ${manager.version} fetches only models on its own list`;
  try {
    const models = await listed();
    const entry = models ? models.find(isIt) : own;
    return entry ? { by: "manager", manager, entry } : { by: "hand", why };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { by: "hand", why: `${why}, which could not be read (${error.message})` };
  }
}

/** Manager's list may name a subfolder of its own, such as `vae/SDXL`. The file is looked for and reported there. */
function placeUnderManager(asked: Place, { save_path, filename }: ManagedModel): Place {
  const [folder, ...below] = save_path.split("/");
  return folder === asked.folder ? { folder, name: [...below, filename].join("/") } : asked;
}

async function wayFor(place: Place, remote: Remote, site: Site, context: Context): Promise<Way> {
  const listed = await context.comfy.files.models(place.folder);
  const isListed = listed?.some((name) => name.replaceAll("\\", "/") === place.name);
  if (!canWriteModels(context.comfy.server))
    return isListed ? { by: "present" } : throughManager(place, remote, site, context);

  const files = (await candidateFolders(place.folder, context)).map((folder) => join(folder, place.name));
  for (const file of files) {
    if (!(await ifPresent(stat(file)))) continue;
    if (!(await isRemnant(file, remote, context))) return { by: "present", file };
    const remaining = (remote.size ?? 0) - (await bytesFetched(file, remote));
    return { by: "disk", file, remaining, replacesRemnant: true };
  }
  if (isListed) return { by: "present" };
  const fetched = await Promise.all(files.map((file) => bytesFetched(file, remote)));
  return { by: "disk", file: files[0] as string, remaining: Math.max(0, (remote.size ?? 0) - Math.max(...fetched)) };
}

export async function planDownload(request: ModelRequest, context: Context, given?: Site): Promise<Download> {
  checkLink(request, context.settings);
  const site = given ?? (await readSite(context));
  const remote = await findRemote(request, context, { anonymous: site.manager !== undefined });
  const folder = request.folder ?? site.folders.find((known) => known === remote.folder);
  if (!folder)
    throw new Refusal(
      "invalid_argument",
      `Give the folder for ${quote(remote.name)}, such as checkpoints, diffusion_models, loras or vae.`,
    );
  const asked = placeOf({ folder, name: nameFor(request, remote) }, site.folders, site.expectsFolders);
  const firstWay = await wayFor(asked, remote, site, context);
  const place = firstWay.by === "manager" ? placeUnderManager(asked, firstWay.entry) : asked;
  const way = place.name === asked.name ? firstWay : await wayFor(place, remote, site, context);
  if (way.by !== "present") checkCeiling(remote.size ?? 0, context.settings);
  return { ...place, remote, way };
}

export function byHand({ folder, name }: Place, url: string): string {
  return `Download ${url} and save it as ${quote(`models/${folder}/${name}`, 300)} in ComfyUI's folder.`;
}
