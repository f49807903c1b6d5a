// Where each file format keeps named texts. A reader yields them lazily, so that only the wanted ones are read.
import { inflateSync } from "node:zlib";
import { codeOf } from "../base/errors.ts";
import { isObject, parseJson, stringifyJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { chunksAt, chunksIn, contentOf, pngChunks, type Span } from "./chunks.ts";
import { decodeComment, exifEntries, USER_COMMENT } from "./exif.ts";
import { metadataTooLarge, type Source } from "./source.ts";

export type Tag = [name: string, text: () => string];

function inflate(bytes: Buffer): Buffer {
  try {
    return inflateSync(bytes, { maxOutputLength: LIMITS.workflowBytes });
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? metadataTooLarge() : error;
  }
}

/** From a chunk's content after its name. `comf` is ComfyUI's own, in animated PNGs. */
const PNG_TEXTS: Record<string, (rest: Buffer) => string> = {
  tEXt: (rest) => rest.toString("latin1"),
  comf: (rest) => rest.toString("latin1"),
  zTXt: (rest) => inflate(rest.subarray(1)).toString("latin1"),
  iTXt(rest) {
    const afterLanguage = rest.indexOf(0, 2) + 1;
    const text = rest.subarray(rest.indexOf(0, afterLanguage) + 1);
    return (rest[0] ? inflate(text) : text).toString();
  },
};

export function* pngTags(source: Source): Generator<Tag> {
  for (const { type, start, end } of pngChunks(source)) {
    const decode = PNG_TEXTS[type];
    if (!decode) continue;
    const [name = ""] = source.read(start, 80).toString("latin1").split("\0");
    yield [name, () => decode(contentOf(source, { start: start + name.length + 1, end }))];
  }
}

/** ComfyUI writes each text as `name:json`, under whichever tag number was free. A1111 writes the user comment. */
export function* exifTags(source: Source): Generator<Tag> {
  for (const entry of exifEntries(source)) {
    const value = entry.value();
    const [name = ""] = value.toString("latin1", 0, 80).split(":");
    if (entry.tag === USER_COMMENT) yield ["parameters", () => decodeComment(value)];
    else yield [name, () => value.toString("utf8", name.length + 1, value.length - 1)];
  }
}

const whole = (source: Source): Span => ({ start: 0, end: source.size });
const after = ({ start, end }: Span, skipped: number): Span => ({ start: start + skipped, end });

/** An item's type is either its place in the list of keys or a fixed name, such as the comment's. */
export function* mp4Tags(source: Source): Generator<Tag> {
  for (const box of chunksAt(source, "mp4", whole(source), ["moov", "udta", "meta"])) {
    const meta = after(box, 4);
    const keys = [...chunksAt(source, "mp4", meta, ["keys"])].flatMap((list) => [
      ...chunksIn(source, "mp4", after(list, 8)),
    ]);
    for (const list of chunksAt(source, "mp4", meta, ["ilst"])) {
      for (const item of chunksIn(source, "mp4", list)) {
        const key = keys[Buffer.from(item.type, "latin1").readUInt32BE() - 1];
        const name = key ? contentOf(source, key).toString() : item.type.replace("©cmt", "comment");
        const [data] = chunksAt(source, "mp4", item, ["data"]);
        if (data) yield [name, () => contentOf(source, after(data, 8)).toString()];
      }
    }
  }
}

const MATROSKA = { segment: "18538067", tags: "1254c367", tag: "7373", simpleTag: "67c8", name: "45a3", text: "4487" };

export function* matroskaTags(source: Source): Generator<Tag> {
  const path = [MATROSKA.segment, MATROSKA.tags, MATROSKA.tag, MATROSKA.simpleTag];
  for (const tag of chunksAt(source, "matroska", whole(source), path)) {
    const [name] = chunksAt(source, "matroska", tag, [MATROSKA.name]);
    const [text] = chunksAt(source, "matroska", tag, [MATROSKA.text]);
    if (name && text) yield [contentOf(source, name).toString(), () => contentOf(source, text).toString()];
  }
}

/** The members of a JSON object, whether they hold their JSON as text or as it is. */
export function tagsOfObject(object: unknown): Tag[] {
  if (!isObject(object)) return [];
  return Object.entries(object).map(([name, value]) => [
    name,
    () => (typeof value === "string" ? value : stringifyJson(value)),
  ]);
}

function jsonHeader(source: Source, lengthAt: number): Record<string, unknown> {
  const header = parseJson(source.read(lengthAt + 8, source.read(lengthAt, 4).readUInt32LE()).toString());
  return isObject(header) ? header : {};
}

export function safetensorsTags(source: Source): Tag[] {
  return tagsOfObject(jsonHeader(source, 0).__metadata__);
}

export function glbTags(source: Source): Tag[] {
  const { asset } = jsonHeader(source, 12);
  return tagsOfObject(isObject(asset) && asset.extras);
}

/** Each attribute is a name, a type, a length and a value. An empty name ends the header. */
export function* exrTags(source: Source): Iterable<Tag> {
  for (let at = 8; ; ) {
    const [head, name] = /^([^\0]+)\0[^\0]+\0/.exec(source.read(at, 512).toString("latin1")) ?? [];
    if (!head || !name) return;
    const length = source.read(at + head.length, 4).readUInt32LE();
    const start = at + head.length + 4;
    yield [name, () => source.read(start, length).toString()];
    at = start + length;
  }
}

export async function audioTags(path: string): Promise<Tag[]> {
  const { parseFile } = await import("music-metadata");
  const { native } = await parseFile(path, { skipCovers: true, skipPostHeaders: true });
  return Object.values(native)
    .flat()
    .map(({ id, value }) => [id.replace("TXXX:", ""), () => String(value)]);
}
