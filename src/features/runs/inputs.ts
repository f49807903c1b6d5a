// The files that a run's overrides name. All are found and checked first; none is sent until the run is certain.
import { createHash } from "node:crypto";
import { isAbsolute } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { typedPath } from "../../base/setting-values.ts";
import { nearest, quote } from "../../base/text.ts";
import { kindOfName, type MediaKind } from "../../media/kind.ts";
import { fileOnServer } from "../../services/comfy/job.ts";
import type { Context } from "../../services/context.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import type { MediaOptions } from "../../workflow/parameters/with-media.ts";
import { optionsOf } from "../../workflow/validate/declared.ts";
import { mediaKindOf } from "../../workflow/validate/values.ts";
import type { DrawnMask } from "./masks.ts";
import { outputsOfRun } from "./past.ts";
import { isLocalFile, type Media, mediaInFile, mediaInOutput, mediaInRun, upload } from "./upload.ts";

/** Video loaders read animated images, and audio loaders read a video's sound. */
const TAKES: Record<MediaKind, MediaKind[]> = {
  image: ["image"],
  video: ["video", "image"],
  audio: ["audio", "video"],
};

function namesOnServer(catalogue: Catalogue, kind: MediaKind): Set<string> {
  const lists = [...catalogue].flatMap(([type, { input }]) =>
    Object.entries({ ...input.required, ...input.optional })
      .filter(([name, spec]) => mediaKindOf(type, name, spec) === kind)
      .map(([, spec]) => optionsOf(spec) ?? []),
  );
  return new Set(lists.flat().map(String));
}

/** What a plan has uploaded, and as what name, by the override's value. */
export type Uploaded = Map<string, { media: Media; name: string }>;

export class Inputs {
  /** By the override's value: a file to send, the name of one that the server has, or undefined for neither. */
  private readonly found = new Map<string, Promise<Media | string | undefined>>();
  private readonly stored = new Map<Media, string>();
  private readonly drawn = new Map<string, Promise<DrawnMask>>();
  /** What `send` will upload. */
  readonly files = new Set<Media>();
  readonly uploaded: Uploaded = new Map();

  /** A file in `earlier` is not sent again. */
  constructor(
    private readonly context: Context,
    private readonly earlier: Uploaded = new Map(),
  ) {}

  /** What lets overrides name files and masks. */
  optionsFor(catalogue: Catalogue): MediaOptions {
    return {
      upload: (value, kind) => this.nameFor(value, kind, catalogue),
      drawMask: async (given, picture) => {
        const key = stringifyJson([given, picture]) ?? "";
        const read = (value: string): Promise<Uint8Array> => this.pictureBytes(value, catalogue);
        const mask = this.drawn.get(key) ?? import("./masks.ts").then(({ drawMask }) => drawMask(given, picture, read));
        this.drawn.set(key, mask);
        return this.plannedName((await mask).file);
      },
    };
  }

  masks(): Promise<DrawnMask[]> {
    return Promise.all(this.drawn.values());
  }

  /** The name for a loader. Until `send`, it is the name that the server will be asked for. */
  async nameFor(value: string, kind: MediaKind, catalogue: Catalogue): Promise<string> {
    const media = await this.find(value, kind, catalogue);
    return typeof media === "string" ? media : this.plannedName(media);
  }

  private plannedName(media: Media): string {
    this.files.add(media);
    return this.stored.get(media) ?? media.name;
  }

  private async find(value: string, kind: MediaKind, catalogue: Catalogue): Promise<Media | string> {
    const known = this.earlier.get(kind + value);
    if (known) this.stored.set(known.media, known.name);
    const search =
      this.found.get(kind + value) ??
      (known ? Promise.resolve(known.media) : locateFor(kind, value.trim(), this.context));
    this.found.set(kind + value, search);
    // API v2 cannot be asked for a file by its name, so the loaders' lists stand in.
    const isListed = this.context.comfy.server.dialect === "v2" && namesOnServer(catalogue, kind).has(value);
    const media = (await search) ?? (isListed ? value : undefined);
    if (!media) {
      const near = nearest(value, namesOnServer(catalogue, kind), 3).map((name) => quote(name));
      throw new Refusal(
        "not_found",
        `${quote(value, 200)} is neither in ${this.context.workspace.root} nor on the server. Give a file's path, run:<prompt_id>, or a name from the server's input folder${near.length ? `, such as ${near.join(", ")}` : ""}.`,
      );
    }
    if (typeof media === "string" || TAKES[kind].includes(media.kind)) return media;
    throw new Refusal("invalid_argument", `${quote(value, 200)} holds ${media.kind}, and this input takes ${kind}.`);
  }

  private async pictureBytes(value: string, catalogue: Catalogue): Promise<Uint8Array> {
    const media = await this.find(value, "image", catalogue);
    if (typeof media === "string")
      return (await mediaInOutput(fileOnServer(media, "input"), this.context)).content.bytes();
    return ((await media.make?.()) ?? media.content).bytes();
  }

  /** Of the content of each file that the overrides name. A name on the server can pass to another file. */
  async hashes(): Promise<string[]> {
    const { comfy, signal } = this.context;
    // One that was not found is already among the run's problems.
    const found = await Promise.all(Array.from(this.found.values(), (search) => search.catch(() => undefined)));
    const names = found.filter((each) => typeof each === "string");
    return Array.fromAsync([...this.files, ...names], async (file) => {
      const source = typeof file === "string" ? fileOnServer(file, "input") : (file.madeFrom ?? file.content);
      const content = "stream" in source ? source.stream() : (await comfy.files.view(source, signal))?.body;
      const hash = createHash("sha256");
      for await (const chunk of content ?? []) hash.update(chunk);
      return hash.digest("hex");
    });
  }

  /** Uploads each file once. True if the server gave one another name, because a different file had its own. */
  async send(): Promise<boolean> {
    const due = [...this.files].filter((media) => !this.stored.has(media));
    for (const media of due) {
      this.context.progress({ message: `uploading ${quote(media.name)}` });
      this.stored.set(media, await upload(media, this.context));
    }
    for (const [key, search] of this.found) {
      const media = await search;
      const name = typeof media === "object" && this.stored.get(media);
      if (name) this.uploaded.set(key, { media, name });
    }
    return due.some((media) => this.stored.get(media) !== media.name);
  }
}

/** The parts of `run:<prompt_id>/<filename>`. */
export function runAndFile(value: string): [id?: string, filename?: string] {
  const [, id, filename] = /^run:\s*([^/]+)(?:\/(.+))?$/i.exec(value) ?? [];
  return [id, filename];
}

/** A file to send, the name of one that the server has, or undefined for neither. */
export async function locateInput(
  value: string,
  context: Context,
  kind?: MediaKind,
): Promise<Media | string | undefined> {
  const [run, filename] = runAndFile(value);
  if (run) return mediaInRun(run, { kind, filename }, `run:${run}/<filename>`, context);
  const isIn = (folder: string): Promise<boolean> =>
    context.comfy.files.has(fileOnServer(value, folder), context.signal);
  const namesItsFolder = fileOnServer(value, "input").filename !== value;
  if (namesItsFolder) return (await isIn("input")) ? value : undefined;
  if (isAbsolute(typedPath(value)) || (await isLocalFile(value, context))) return mediaInFile(value, context);
  if (await isIn("input")) return value;
  return (await isIn("output")) ? `${value} [output]` : undefined;
}

/** Where a picture is wanted, a video stands for its last frame. */
async function locateFor(kind: MediaKind, value: string, context: Context): Promise<Media | string | undefined> {
  if (kind !== "image") return locateInput(value, context, kind);
  const [run] = runAndFile(value);
  const made = run ? (await outputsOfRun(run, context)).map(({ filename }) => kindOfName(filename)) : [];
  const found = await locateInput(value, context, made.includes("video") && !made.includes(kind) ? "video" : kind);
  const video = typeof found === "string" ? fileOnServer(found, "input") : found;
  if (!video || ("kind" in video ? video.kind : kindOfName(video.filename)) !== "video") return found;
  const { lastFrameOf } = await import("./last-frame.ts");
  return lastFrameOf(video, context);
}
