// The media files of a folder or a glob, each for the workflow's input of its kind.
import { existsSync, statSync } from "node:fs";
import { glob, readdir } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { contentOfFile } from "../../../base/runtime/file-content.ts";
import { quote } from "../../../base/text.ts";
import { readTextFile } from "../../../base/text-file.ts";
import { kindOfName, type MediaKind, SNIFF_BYTES, sniffMedia } from "../../../media/kind.ts";
import type { Context } from "../../../services/context.ts";
import type { Reading, WhyPassedOver } from "./item.ts";

const HIDDEN = /(^|[\\/])\.|(^|[\\/])(thumbs\.db|desktop\.ini)$/i;
/** A picture says what it is at its very start. */
const PICTURE_SNIFF_BYTES = 4100;

const withoutExtension = (name: string): string => name.replace(/\.\w+$/, "");

/** The folder that the names are in, and the names in the order of a file manager. */
async function listed(given: string, { workspace }: Context): Promise<{ folder: string; names: string[] }> {
  let base = given;
  while (!existsSync(base) && dirname(base) !== base) base = dirname(base);
  const isFile = statSync(base).isFile();
  const pattern = relative(base, given).replaceAll("\\", "/");
  if (pattern && (isFile || !/[*?[{]/.test(pattern) || pattern.includes("..")))
    throw new Refusal("not_found", `There is no folder or file ${given}.`);
  const folder = await workspace.forUpload(isFile ? dirname(base) : base);
  const names = pattern ? await Array.fromAsync(glob(pattern, { cwd: folder })) : await readdir(folder);
  return { folder, names: isFile ? [basename(base)] : names.sort(new Intl.Collator("en", { numeric: true }).compare) };
}

async function captionOf(path: string, { workspace }: Context): Promise<string> {
  const file = [withoutExtension(path), path].flatMap((stem) => [`${stem}.txt`, `${stem}.TXT`]).find(existsSync);
  if (!file) {
    const wanted = quote(`${withoutExtension(basename(path))}.txt`);
    throw new Refusal("not_found", `Nothing was queued: {{caption}} needs ${wanted} beside ${path}. It may be empty.`);
  }
  if (statSync(file).size > LIMITS.captionBytes) throw new Refusal("limit_exceeded", `${file} is too long a caption.`);
  return ((await readTextFile(await workspace.forUpload(file))) ?? "").trim();
}

export async function readFolder(given: string, reading: Reading, context: Context): Promise<void> {
  const { columns, take, passOver, isResult } = reading;
  const isPlaced = columns.used.has("file");
  const kinds = new Set(columns.parameters.flatMap(({ group, role }) => (group === "media" && role) || []));
  if (kinds.size === 0 && !isPlaced)
    throw new Refusal("invalid_argument", "This workflow loads no picture, video or sound for the files of each.");
  const { folder, names } = await listed(given, context);

  async function whyNot(name: string, kind: MediaKind | "other"): Promise<WhyPassedOver | undefined> {
    const path = join(folder, name);
    if (HIDDEN.test(name)) return "hidden";
    const found = statSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory()) return "folder";
    if (!found?.isFile() || kind === "other" || (kinds.size > 0 && !kinds.has(kind))) return "not_media";
    if (isResult(path)) return "result";
    const start = (await contentOfFile(path)).slice(0, kind === "image" ? PICTURE_SNIFF_BYTES : SNIFF_BYTES);
    return (await sniffMedia(await start.bytes())) ? undefined : "not_media";
  }

  for (const name of names) {
    context.signal.throwIfAborted();
    if (columns.used.has("caption") && /\.txt$/i.test(name)) continue;
    const kind = kindOfName(name);
    const why = await whyNot(name, kind);
    if (why) {
      passOver(why, name);
      continue;
    }
    const path = join(folder, name);
    const fields = { [columns.add(isPlaced ? "file" : kind)]: path };
    if (columns.used.has("caption")) fields[columns.add("caption")] = await captionOf(path, context);
    take({ where: name, fields, name: withoutExtension(name) });
  }
}
