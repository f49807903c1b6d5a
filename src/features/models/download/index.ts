// `download_model`: one link to one file that the server lists.
import { Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import { asSha256 } from "../../../services/hubs/hub.ts";
import { shown } from "../../../services/hubs/request.ts";
import { type Fetched, fetchModel } from "./fetch.ts";
import { checkRoom, volumeOf } from "./place.ts";
import { type Download, type ModelRequest, planDownload } from "./plan.ts";

export interface ModelFile {
  /** Without its query, which may hold a signature. */
  url: string;
  folder: string;
  filename: string;
  size?: number;
  sha256?: string;
}

export interface PlannedModel {
  file: ModelFile;
  download: Download;
  /** Bytes free on the disk that it would go to. */
  free?: number;
}

/** Meets every guard, and writes nothing. */
export async function planModel(request: ModelRequest, context: Context): Promise<PlannedModel> {
  const sha256 = asSha256(request.sha256?.trim());
  if (request.sha256 && !sha256)
    throw new Refusal("invalid_argument", `sha256 takes 64 hex digits, not ${quote(request.sha256)}.`);
  const download = await planDownload({ ...request, sha256 }, context);
  const { way, remote, folder, name } = download;
  const file = { url: shown(remote.url), folder, filename: name, size: remote.size, sha256: remote.sha256 };
  if (way.by !== "disk") return { file, download };
  const { free } = await volumeOf(way.file);
  checkRoom(way.remaining, free, way.file);
  return { file, download, free };
}

export async function downloadModel(request: ModelRequest, context: Context): Promise<ModelFile & Fetched> {
  const { file, download } = await planModel(request, context);
  return { ...file, ...(await fetchModel(download, context)) };
}
