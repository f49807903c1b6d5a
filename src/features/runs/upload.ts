// Putting pictures, video and sound into the server's input folder. Nothing but real media leaves this machine.
import { openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { formatBytes, quote } from "../../base/text.ts";
import { kindOfName, type MediaKind, SNIFF_BYTES, sniffMedia } from "../../media/kind.ts";
import { HttpError } from "../../services/comfy/http.ts";
import type { Context, Reply } from "../../services/context.ts";
import { safeFileName } from "../../services/workspace.ts";
import { type Output, originalOf } from "./collect.ts";
import { chooseOutputs, listOutputs, type OutputChoice, outputsOfRun, pathOnServer } from "./past.ts";

const UPLOAD_TIMEOUT_MS = 600_000;

export interface Media {
  content: Blob;
  /** The name to ask the server for. */
  name: string;
  kind: MediaKind;
}

async function mediaOf(content: Blob, name: string, origin: string): Promise<Media> {
  const type = await sniffMedia(await content.slice(0, SNIFF_BYTES).bytes());
  if (!type) throw new Refusal("uncoded", `${origin} is not an image, video or audio file, so it was not uploaded.`);
  // The server cannot serve a name with two dots in a row, and its loaders list files by extension.
  const safe = safeFileName(name).replace(/\.{2,}/g, ".");
  return { content, kind: type.kind, name: kindOfName(safe) === "other" ? `${safe}.${type.extension}` : safe };
}

export async function mediaInFile(given: string, { workspace }: Context, name?: string): Promise<Media> {
  const path = await workspace.forUpload(given);
  const found = await ifPresent(stat(path));
  if (!found?.isFile()) throw new Refusal("uncoded", found ? `${path} is not a file.` : `There is no file ${path}.`);
  return mediaOf(await openAsBlob(path), name ?? basename(workspace.resolve(given)), path);
}

export async function mediaInOutput(output: Output, context: Context): Promise<Media> {
  if (output.path) return mediaInFile(output.path, context, output.filename);
  const response = await originalOf(output, context);
  if (!response)
    throw new Refusal("uncoded", `${quote(output.filename)} is no longer on the server, and no copy is saved here.`);
  return mediaOf(await response.blob(), output.filename, quote(output.filename));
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
    throw new Refusal("uncoded", `That run made ${listOutputs(outputs)}. Choose one with ${how}.`);
  return mediaInOutput(outputs[0], context);
}

/** Returns the name that a loader takes. The server never overwrites: it renames a file that differs. */
export async function upload({ content, name }: Media, { comfy, signal }: Context, type = "input"): Promise<string> {
  const body = new FormData();
  body.set("image", content, name);
  body.set("type", type);
  try {
    const options = { body, signal, timeoutMs: UPLOAD_TIMEOUT_MS };
    const stored = await comfy.http.json<{ name: string; subfolder?: string }>("/api/upload/image", options);
    return pathOnServer({ subfolder: stored.subfolder ?? "", filename: stored.name });
  } catch (error) {
    if (!(error instanceof HttpError && error.status === 413)) throw error;
    throw new Refusal(
      "uncoded",
      `${quote(name)} is ${formatBytes(content.size)}, more than the server accepts. Raise ComfyUI's --max-upload-size, or the limit of a proxy in front of it.`,
    );
  }
}

/** Whether an override with this value means a file on this machine. */
export async function isLocalFile(value: string, { workspace }: Context): Promise<boolean> {
  return (await stat(workspace.resolve(value)).catch(() => undefined))?.isFile() ?? false;
}

export async function uploadImage(
  { file_path, prompt_id, ...choice }: OutputChoice & { file_path?: string; prompt_id?: string },
  context: Context,
): Promise<Reply> {
  if (!file_path === !prompt_id)
    throw new Refusal("uncoded", "Give either file_path, or the prompt_id of the run that made it.");
  const media = file_path
    ? await mediaInFile(file_path, context, choice.filename)
    : await mediaInRun(prompt_id as string, choice, "filename", context);
  const name = await upload(media, context);
  // In an override a workspace file wins over the server's, unless the name says where to look.
  const isShadowed =
    (await isLocalFile(name, context)) &&
    context.workspace.resolve(name) !== context.workspace.resolve(file_path ?? "");
  const filename = isShadowed ? `${name} [input]` : name;
  return {
    text: `Uploaded ${formatBytes(media.content.size)}. Use it in overrides as {"${media.kind}":${quote(filename, 300)}}.`,
    data: { filename, kind: media.kind },
  };
}
