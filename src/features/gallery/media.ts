// The bytes of a result's files. The page names a file by its run and position, never by a path.

import { existsSync, openAsBlob } from "node:fs";
import { getMimeType } from "hono/utils/mime";
import { Refusal } from "../../base/errors.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Context } from "../../services/context.ts";
import { onServerOf } from "../../services/servers.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { OutsideFiles } from "../../services/store/outside.ts";
import { collect, originalOf } from "../runs/collect.ts";
import { requireRun } from "../runs/find.ts";
import { outputOf, promptOfRun } from "../runs/outside.ts";
import { inputPictureOf } from "./result.ts";

const SIDES = { least: 16, most: 2048 };
const SCALED_BYTES = 650_000;
/** A file that only the server has is read in parts, and must not be downloaded again for each. */
const DOWNLOAD_KEPT_MS = 30_000;

export interface Media {
  content: Blob;
  mimeType: string;
}

const downloads = new Map<string, Promise<Blob | undefined>>();

function mimeTypeOf(name: string): string {
  const kind = kindOfName(name);
  if (kind === "other") return "application/octet-stream";
  return getMimeType(name.toLowerCase()) ?? `${kind}/${name.split(".").at(-1)?.toLowerCase()}`;
}

function keepBriefly(key: string, download: () => Promise<Blob | undefined>): Promise<Blob | undefined> {
  if (!downloads.has(key)) {
    const forget = (): unknown => downloads.delete(key);
    downloads.clear();
    downloads.set(key, download());
    downloads.get(key)?.then(() => setTimeout(forget, DOWNLOAD_KEPT_MS).unref(), forget);
  }
  return downloads.get(key) as Promise<Blob | undefined>;
}

async function contentOf(key: string, caller: Context): Promise<[content: Blob | undefined, name: string] | []> {
  const [id = "", which = ""] = key.split("/");
  // Reading such a file as a run would hash all of it, for each range of a video.
  const outside = which === "0" && new OutsideFiles(caller.state.database).get(id);
  if (outside) return [await blobOf(outputOf(outside).path), outside.filename];
  const run = new Ledger(caller).get(id) ?? (await requireRun(id, caller));
  const context = onServerOf(run.server, caller);
  const { comfy } = context;
  if (which === "live") {
    const { preview } = comfy.tracker;
    return preview?.jobId === run.jobId ? [new Blob([preview.picture]), `preview.${preview.extension}`] : [];
  }
  if (which === "before") {
    const input = run.server === comfy.server.key && inputPictureOf(await promptOfRun(run, context));
    return input ? [await keepBriefly(key, async () => (await comfy.files.view(input))?.blob()), input.filename] : [];
  }
  const file = /^\d+$/.test(which) ? (await collect(run, context, { isLookOnly: true }))[Number(which)] : undefined;
  if (!file) return [];
  if (file.path) return [await blobOf(file.path), file.filename];
  return [await keepBriefly(key, async () => (await originalOf(file, context))?.blob()), file.filename];
}

async function blobOf(path = ""): Promise<Blob | undefined> {
  return existsSync(path) ? openAsBlob(path) : undefined;
}

/** With `side`, a picture is scaled down to that many pixels. */
export async function openMedia(key: string, side: number | undefined, context: Context): Promise<Media> {
  const [content, name = ""] = await contentOf(key, context);
  if (!content) throw new Refusal("not_found", "This file is neither on this machine nor on the server any more.");
  if (!side || kindOfName(name) !== "image") return { content, mimeType: mimeTypeOf(name) };
  const { preview } = await import("../../media/preview.ts");
  const maxSide = Math.min(Math.max(Math.round(side), SIDES.least), SIDES.most);
  const { data, mimeType } = await preview(await content.bytes(), { maxBytes: SCALED_BYTES, maxSide });
  return { content: new Blob([data]), mimeType };
}
