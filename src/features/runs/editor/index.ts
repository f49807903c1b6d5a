// The step of planning that holds a job to the server's own editor. Jobs of core nodes pass through untouched, and
// load none of its code.
import type { Context, Services } from "../../../services/context.ts";
import type { Opened } from "../../../services/opened.ts";
import { type Catalogue, nodePackFolderOf } from "../../../workflow/catalogue.ts";
import { type Document, graphsOf, MODE } from "../../../workflow/document.ts";
import { type Prepared, type PrepareOptions, prepare } from "../../../workflow/parameters/index.ts";
import type { Problem } from "../../../workflow/problem.ts";
import type { Loaded } from "../../library/load.ts";
import { presetNotes } from "./presets.ts";

export type Asker = Services & Partial<Pick<Context, "progress" | "signal">>;

/** They are not in the prompt, but their sockets decide which links pass through them. */
export function bypassedTypes(document: Document): string[] {
  return graphsOf(document).flatMap(({ nodes }) =>
    nodes.flatMap(({ mode, type }) => (mode === MODE.bypassed ? type : [])),
  );
}

/** Those with a kind of input that is newer than we are. The editor knows it, with no pack's script. */
export function unreadTypes(problems: Problem[]): string[] {
  return problems.flatMap(({ code, class_type }) => (code === "unknown_input_kind" && class_type) || []);
}

export class EditorStep {
  /** Grows by the classes of nodes that scripts add. */
  catalogue: Catalogue;
  readonly document: Document;

  constructor(
    { document, catalogue }: Loaded,
    readonly opened: Opened,
    readonly asker: Asker,
  ) {
    this.document = document;
    this.catalogue = catalogue;
  }

  async prepare(options: PrepareOptions): Promise<Prepared> {
    const prepareWith = (overrides: PrepareOptions["overrides"]): Promise<Prepared> =>
      prepare(this.document, this.catalogue, { ...options, overrides });
    return this.check(await prepareWith(options.overrides), { overrides: options.overrides, prepareWith });
  }

  async check(job: Prepared, overriding?: Overriding): Promise<Prepared> {
    // The person's own editor will send this one.
    if (this.opened.queue) return job;
    const types = this.foreignTypes(job);
    const checked =
      types.length > 0 ? await (await import("./check.ts")).checkInEditor(this, job, types, overriding) : job;
    const notes = this.opened.file.format === "api" ? [] : await presetNotes(checked.prompt, this.asker.comfy);
    return notes.length > 0 ? { ...checked, notes: [...checked.notes, ...notes] } : checked;
  }

  /** The job's types that we may not read rightly. One that the server lacks may be a node that a script defines. */
  private foreignTypes({ prompt, document, problems }: Prepared): string[] {
    const isFromPack = (type: string): boolean => Boolean(nodePackFolderOf(this.catalogue.get(type)));
    const active = Object.values(prompt).map((node) => node.class_type);
    const foreign = active.filter((type) => isFromPack(type) || !this.catalogue.has(type));
    return [...new Set([...foreign, ...unreadTypes(problems), ...bypassedTypes(document).filter(isFromPack)])];
  }
}

/** How the job was made, so that it can be made again without the overrides that only the editor can set. */
export interface Overriding {
  overrides: PrepareOptions["overrides"];
  prepareWith(overrides: PrepareOptions["overrides"]): Promise<Prepared>;
}
