// Every workflow that can be found, with what has been worked out about them. It lives as long as the process.
import { stat } from "node:fs/promises";
import { Refusal } from "../../../base/errors.ts";
import { listBlueprints } from "../../../services/comfy/blueprints.ts";
import type { Comfy } from "../../../services/comfy/index.ts";
import { gallery, galleryBriefs, packExamples } from "../../../services/comfy/templates.ts";
import type { Context } from "../../../services/context.ts";
import { jsonFilesIn, localJsonFiles } from "../local.ts";
import { basicEntries } from "../sources/basic.ts";
import type { Entry } from "./entry.ts";
import { Glances } from "./glance.ts";
import { type OwnFile, OwnFiles } from "./own.ts";
import { blueprintEntries, exampleEntries, galleryEntries, packEntries } from "./published.ts";
import { Ranker } from "./rank.ts";
import { ReadinessCache } from "./readiness.ts";

export interface Listing {
  entries: Entry[];
  /** How many of them are known by name alone so far. */
  unread?: number;
}

const FOLDER_DEPTH = 4;
const WORKFLOW_FILE = /(^|\/)[^./][^/]*\.json$/i;
const libraries = new WeakMap<Comfy, Library>();

export function libraryOf(context: Context): Library {
  const library = libraries.get(context.comfy) ?? new Library();
  libraries.set(context.comfy, library);
  return library;
}

class Library {
  readonly ranker = new Ranker();
  readonly readiness = new ReadinessCache();
  readonly glances = new Glances();
  private readonly places = new Map<string, OwnFiles>();
  private readonly made = new Map<string, { from: unknown[]; entries: Entry[] }>();
  private bundled?: Promise<Entry[]>;

  async templates({ comfy: { http } }: Context): Promise<Listing> {
    const [sections, briefs, examples, blueprints] = await Promise.all([
      gallery(http),
      galleryBriefs(http),
      packExamples(http),
      listBlueprints(http),
    ]);
    return {
      entries: [
        ...this.keep("gallery", [sections, briefs], () => galleryEntries(sections, briefs)),
        ...this.keep("examples", [JSON.stringify(examples)], () => exampleEntries(examples)),
        ...this.keep("blueprints", [JSON.stringify(blueprints)], () => blueprintEntries(blueprints)),
      ],
    };
  }

  async packs(): Promise<Listing> {
    this.bundled ??= packEntries();
    return { entries: await this.bundled };
  }

  async basic(context: Context): Promise<Listing> {
    const entries = await basicEntries(context);
    return { entries: this.keep("basic", [JSON.stringify(entries)], () => entries) };
  }

  async saved(context: Context): Promise<Listing> {
    const listed = await context.comfy.files.listUserFiles("workflows");
    await context.comfy.files.checkReadable(listed);
    const files = listed
      .filter(({ path }) => WORKFLOW_FILE.test(path))
      .map(({ path, size, modified }) => ({ ref: `server:${path}`, size, modified }));
    const { key, userId } = context.comfy.server;
    const place = `${key} ${userId}`;
    return this.own("server", place, context).list(files);
  }

  async local(context: Context, directory?: string): Promise<Listing> {
    const folder = directory && context.workspace.resolve(directory);
    if (folder && !(await stat(folder).catch(() => undefined))?.isDirectory())
      throw new Refusal("not_found", `directory_path: there is no folder ${folder}.`);
    const paths = await Promise.all([localJsonFiles(context), folder ? jsonFilesIn(folder, FOLDER_DEPTH) : []]);
    const files = Array.from(new Set(paths.flat()), async (ref): Promise<OwnFile[]> => {
      const found = await stat(ref).catch(() => undefined);
      return found?.isFile() ? [{ ref, size: found.size, modified: found.mtimeMs }] : [];
    });
    return this.own("local", folder || context.workspace.root, context).list((await Promise.all(files)).flat());
  }

  private own(origin: "server" | "local", place: string, context: Context): OwnFiles {
    const files = this.places.get(place) ?? new OwnFiles(origin, place, context);
    this.places.set(place, files);
    return files;
  }

  /** Makes the entries again only when one of the things that they are made `from` has changed. */
  private keep(name: string, from: unknown[], make: () => Entry[]): Entry[] {
    const last = this.made.get(name);
    const entries = last?.from.every((part, index) => part === from[index]) ? last.entries : make();
    this.made.set(name, { from, entries });
    return entries;
  }
}
