// Putting pictures, video and sound into the server's input folder. Nothing but real media leaves this machine.

import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { hashIfReadable } from "../../base/hash.ts";
import { HttpError } from "../../base/net/errors.ts";
import { type Content, contentOfFile } from "../../base/runtime/file-content.ts";
import { formatBytes, quote } from "../../base/text.ts";
import { kindOfName, type MediaKind, SNIFF_BYTES, sniffMedia } from "../../media/kind.ts";
import type { Dialect } from "../../services/comfy/server.ts";
import { isTooLarge } from "../../services/comfy/upload-limit.ts";
import type { Context } from "../../services/context.ts";
import type { Output } from "../../services/store/run.ts";
import { realLocation, safeFileName } from "../../services/workspace.ts";
import { chooseOutputs, listOutputs, type OutputChoice, outputsOfRun, pathOnServer } from "./past.ts";
import { contentOnServer } from "./remote-content.ts";

const UPLOAD_LIMITS: Record<Dialect, string> = {
  comfyui: "Raise ComfyUI's --max-upload-size, or the limit of a proxy in front of it.",
  cloud: "Comfy Cloud takes up to 50 MB and 64 megapixels: make the file smaller.",
  v2: "Make the file smaller or, if the server is comfy-api-proxy, raise its --max-upload-mb.",
};

export interface Media {
  content: Content;
  /** The name to ask the server for. */
  name: string;
  kind: MediaKind;
  /** For a file that the server has to make first. `content` is then only what it is made from. */
  make?(): Promise<Blob>;
  /** Set if what it is made from is on the server already. `content` is then empty. */
  madeFrom?: Output;
}

export async function mediaOf(content: Content, name: string, origin: string): Promise<Media> {
  const type = await sniffMedia(await content.slice(0, SNIFF_BYTES).bytes());
  if (!type)
    throw new Refusal("invalid_file", `${origin} is not an image, video or audio file, so it was not uploaded.`);
  // The server cannot serve a name with two dots in a row, and its loaders list files by extension.
  const safe = safeFileName(name).replace(/\.{2,}/g, ".");
  return { content, kind: type.kind, name: kindOfName(safe) === "other" ? `${safe}.${type.extension}` : safe };
}

export async function mediaInFile(given: string, { workspace }: Context, name?: string): Promise<Media> {
  const path = await workspace.forUpload(given);
  const found = await ifPresent(stat(path));
  if (!found?.isFile()) throw new Refusal("not_found", found ? `${path} is not a file.` : `There is no file ${path}.`);
  return mediaOf(await contentOfFile(path), name ?? basename(workspace.resolve(given)), path);
}

export async function mediaInOutput(output: Output, context: Context): Promise<Media> {
  const { path, filename, sha256 } = output;
  // A run's own file may be used from any workspace. Once edited it is the user's, and the usual limits apply.
  if (path && sha256 && (await hashIfReadable(path)) === sha256)
    return mediaOf(await contentOfFile(path), filename, path);
  if (path) return mediaInFile(path, context, filename);
  return mediaOf(await contentOnServer(output, context), filename, quote(filename));
}

/** `how` says how to name one file, for when the run made several. */
export async function mediaInRun(
  id: string,
  { kind, ...choice }: OutputChoice & { kind?: MediaKind },
  how: string,
  context: Context,
): Promise<Media> {
  const all = await outputsOfRun(id, context);
  const usable = all.filter(
    ({ filename }) => choice.filename || kindOfName(filename) === (kind ?? kindOfName(filename)),
  );
  const outputs = chooseOutputs(usable, choice, kind);
  if (outputs.length > 1)
    throw new Refusal("ambiguous", `That run made ${listOutputs(outputs)}. Choose one with ${how}.`);
  return mediaInOutput(outputs[0], context);
}

/** Returns the name that a loader takes. The server never overwrites: it renames a file that differs. */
export async function upload(media: Media, { comfy, signal }: Context, type = "input"): Promise<string> {
  const [content, name] = [(await media.make?.()) ?? media.content, media.name];
  const tooLarge = (): Refusal =>
    new Refusal(
      "limit_exceeded",
      `${quote(name)} is ${formatBytes(content.size)}, more than the server accepts. ${UPLOAD_LIMITS[comfy.server.dialect]}`,
    );
  if (await isTooLarge(content.size, comfy.http)) throw tooLarge();
  try {
    return pathOnServer(await comfy.files.upload(content, name, type, signal));
  } catch (error) {
    throw error instanceof HttpError && error.status === 413 ? tooLarge() : error;
  }
}

/** Whether an override with this value means a file on this machine. */
export async function isLocalFile(value: string, { workspace }: Context): Promise<boolean> {
  return (await stat(workspace.resolve(value)).catch(() => undefined))?.isFile() ?? false;
}

export async function uploadImage(
  { file_path, prompt_id, ...choice }: OutputChoice & { file_path?: string; prompt_id?: string },
  context: Context,
): Promise<{ filename: string; kind: MediaKind; bytes: number }> {
  if (!file_path === !prompt_id)
    throw new Refusal("invalid_argument", "Give either file_path, or the prompt_id of the run that made it.");
  const media = file_path
    ? await mediaInFile(file_path, context, choice.filename)
    : await mediaInRun(prompt_id as string, choice, "filename", context);
  const name = await upload(media, context);
  // In an override a workspace file wins over the server's, unless the name says where to look.
  const isShadowed =
    (await isLocalFile(name, context)) &&
    realLocation(context.workspace.resolve(name)) !== realLocation(context.workspace.resolve(file_path ?? ""));
  const filename = isShadowed ? `${name} [input]` : name;
  return { filename, kind: media.kind, bytes: media.content.size };
}
