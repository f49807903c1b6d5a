// Carrying out a planned download. It is done only when the server lists the file.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent, remove } from "../../../base/files.ts";
import { hashOfFile, sha256 } from "../../../base/hash.ts";
import { quote } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import { baseName } from "../../../services/hubs/hub.ts";
import { modelFinder } from "../installed.ts";
import { checkRoom, eventually, provenFolder, volumeOf } from "./place.ts";
import { byHand, type Download, type Way } from "./plan.ts";
import { isRemnant } from "./remnant.ts";
import { writeSidecar } from "./sidecar.ts";
import { bytesFetched, transfer } from "./transfer.ts";

export interface Fetched {
  state: "installed" | "present";
  /** The strongest check that it passed. */
  checked: "sha256" | "format" | "size" | "name";
  /** How much an earlier try had fetched, and this one kept. */
  resumedAt?: number;
  path?: string;
  size?: number;
  sha256?: string;
}

/** Loaders' choices have changed, so the cached definitions go too. */
function becomesListed({ folder, name }: Download, { comfy, signal }: Context): Promise<boolean> {
  comfy.catalogue.forget();
  return eventually(() => modelFinder(comfy)(name, folder), signal);
}

async function requireListed(download: Download, path: string, context: Context): Promise<void> {
  if (await becomesListed(download, context)) return;
  const cause =
    download.remote.format.name === "GGUF"
      ? "ComfyUI needs the pack ComfyUI-GGUF, and a restart, to read that format"
      : "It may not read that folder, or that format from it";
  throw new Refusal("failed", `The file is at ${path}, but the server does not list it. ${cause}.`);
}

/** A whole file of that name is never replaced, and never passed off as the one asked for. */
async function keep(download: Download, path: string | undefined, context: Context): Promise<Fetched> {
  const { remote, folder, name } = download;
  const size = path ? (await stat(path)).size : await sizeOnServer(download, context);
  const isOther = (): Refusal =>
    new Refusal(
      "already_exists",
      `${quote(`${folder}/${name}`, 200)} exists and is another file. It is kept; give another filename.`,
    );
  if (remote.exact && size !== undefined && size !== remote.size) throw isOther();
  if (path && remote.sha256) {
    context.progress({ message: `${name}: comparing the file that is there` });
    if ((await hashOfFile(path, context.signal)) !== remote.sha256) throw isOther();
  }
  if (path) await requireListed(download, path, context);
  const checked = path && remote.sha256 ? "sha256" : remote.exact && size ? "size" : "name";
  return { state: "present", checked, path, size };
}

async function sizeOnServer({ folder, name }: Download, { comfy }: Context): Promise<number | undefined> {
  const files = (await comfy.files.modelsWithSizes(folder)) ?? [];
  const same = files.filter((file) => baseName(file.name) === baseName(name));
  return (same.find((file) => file.name.replaceAll("\\", "/") === name) ?? same[0])?.size;
}

async function toDisk(download: Download, way: Way & { by: "disk" }, context: Context): Promise<Fetched> {
  const { remote, folder, name } = download;
  const path = way.replacesRemnant ? way.file : join(await provenFolder(folder, context), name);
  const work = async (): Promise<Fetched> => {
    if (await ifPresent(stat(path))) {
      if (!(await isRemnant(path, remote, context))) return keep(download, path, context);
      await remove(path);
    }
    checkRoom((remote.size ?? 0) - (await bytesFetched(path, remote)), (await volumeOf(path)).free, path);
    const done = await transfer(remote, path, context);
    await writeSidecar(download, path, context);
    await requireListed(download, path, context);
    return { state: "installed", checked: remote.sha256 ? "sha256" : "format", path, ...done };
  };
  const busy = `Another call is downloading ${path}. Wait for that one.`;
  return context.state.locked(`download-${sha256(path).slice(0, 16)}`, work, { busy });
}

/** Manager checks nothing that it fetches. The server tells the size, but not the hash. */
async function byManager(download: Download, way: Way & { by: "manager" }, context: Context): Promise<Fetched> {
  const { remote, name } = download;
  context.progress({ message: `${name}: ComfyUI-Manager is downloading it, and reports no progress` });
  const complaint = await way.manager.installModel(way.entry, context);
  if (!(await becomesListed(download, context))) {
    const cause = /Invalid model install/.test(complaint ?? "") ? "It fetches only models on its own list." : complaint;
    throw new Refusal(
      "failed",
      `ComfyUI-Manager did not install it. ${cause ?? "comfyui_logs may say why."} ${byHand(download, remote.url.href)}`,
    );
  }
  const size = await sizeOnServer(download, context);
  if (size !== undefined && remote.exact && size !== remote.size) {
    throw new Refusal(
      "failed",
      `ComfyUI-Manager saved ${size} bytes of ${remote.size}: a cut file, or an error page where a token is needed. Delete it on the server. ${byHand(download, remote.url.href)}`,
    );
  }
  return { state: "installed", checked: size !== undefined && remote.exact ? "size" : "name", size };
}

export function fetchModel(download: Download, context: Context): Promise<Fetched> {
  const { way, remote } = download;
  switch (way.by) {
    case "present":
      return keep(download, way.file, context);
    case "disk":
      return toDisk(download, way, context);
    case "manager":
      return byManager(download, way, context);
    case "hand":
      throw new Refusal("unavailable", `Nothing was downloaded: ${way.why}. ${byHand(download, remote.url.href)}`);
  }
}
