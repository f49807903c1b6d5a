// The workflows that COMFYUI_WORKFLOW_TOOLS names, each with the inputs that its author put forward.
import { pool } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import type { Context } from "../../services/context.ts";
import type { Parameter } from "../../workflow/parameters/index.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { savedWorkflowRefs } from "../library/sources/server.ts";
import { findInputs } from "./inputs.ts";
import { notesOf } from "./notes.ts";

/** Some clients take no more than 50 tools from all their servers together. */
export const MOST_FAVOURITES = 20;
const MOST_INPUTS = 24;

export interface Favourite {
  ref: string;
  /** Its guide, or else its author's first note. */
  about?: string;
  inputs: Parameter[];
  /** Keys such as `aspect_ratio`. */
  derivedKeys: string[];
}

/** An entry is a reference, or a folder on the server. */
export async function favouriteRefs(context: Context): Promise<string[]> {
  const entries = context.settings.COMFYUI_WORKFLOW_TOOLS ?? [];
  const saved = entries.some((entry) => /^server:/i.test(entry)) ? (await savedWorkflowRefs(context)).sort() : [];
  const refs = entries.flatMap((entry) => {
    const folder = /^server:\s*(?:workflows\b)?[/\\]?(.*?)[/\\]?$/i.exec(entry)?.[1]?.replaceAll("\\", "/");
    const inside = saved.filter(
      (ref) => folder !== undefined && ref.startsWith(`server:workflows/${folder && `${folder}/`}`),
    );
    return inside.length > 0 ? inside : entry;
  });
  return [...new Set(refs)];
}

export async function readFavourite(ref: string, context: Context): Promise<Favourite> {
  const opened = await openWorkflow(ref, context);
  const [loaded, guide] = await Promise.all([
    withLoaded(
      opened,
      context,
      (loaded) => loaded,
      () => false,
    ),
    opened.guide?.(),
  ]);
  const { all, derivedKeys } = findInputs(loaded);
  const inputs = all.filter(({ primary }) => primary).slice(0, MOST_INPUTS);
  return { ref, about: guide ?? notesOf(loaded.document)[0]?.text, inputs, derivedKeys };
}

/** A workflow that cannot be read gives its refusal. A server that is away fails them all. */
export function readFavourites(refs: string[], context: Context): Promise<(Favourite | Refusal)[]> {
  return pool(refs, 4, (ref) =>
    readFavourite(ref, context).catch((error: unknown) => {
      if (error instanceof Refusal && !(error instanceof Unreachable)) return error;
      throw error;
    }),
  );
}
