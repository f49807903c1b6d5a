// From a reference and operations to an edited workflow in its place.

import { Refusal } from "../../base/errors.ts";
import { nearest } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { NotKept, Opened } from "../../services/opened.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import type { Document } from "../../workflow/document.ts";
import type { EditChange } from "../../workflow/edit/changes.ts";
import { UnknownClass } from "../../workflow/edit/create.ts";
import { applyOperations, classesFor, type Operation } from "../../workflow/edit/index.ts";
import { newProblems } from "../../workflow/edit/new-problems.ts";
import { needsEditorFormat } from "../../workflow/edit/operations.ts";
import type { Parts } from "../../workflow/edit/session.ts";
import type { Problem } from "../../workflow/problem.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { learnSecrets, withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { uploadMediaOf } from "./media.ts";
import { type Place, placeAt, readFrom } from "./place.ts";
import { saveText } from "./save.ts";
import { type Format, freshText, savedJson, textLike } from "./save-text.ts";

export interface EditRequest {
  workflow_ref: string;
  save_as?: string;
  overwrite?: boolean;
}

export interface Edited {
  /** Where the result is. */
  ref: string;
  isCopy: boolean;
  changes: EditChange[];
  /** What an open editor did not keep as it was sent. */
  notKept: NotKept[];
  /** Why a run would now be refused, apart from the `earlierProblems` that it had before. */
  newProblems: Problem[];
  earlierProblems: number;
}

/** Where the result is written; undefined for a workflow in an open editor, which takes the edit itself. */
async function destination(
  opened: Opened,
  { save_as, overwrite }: EditRequest,
  context: Context,
): Promise<Place | undefined> {
  if (save_as) return placeAt(save_as, context);
  if (opened.live) return undefined;
  const copy = 'save_as, such as "mine.json" or "server:mine"';
  if (opened.text === undefined)
    throw new Refusal("unsupported", `${opened.ref} cannot be changed itself. Pass ${copy}.`);
  const place = await placeAt(opened.ref, context).catch((error: unknown) => {
    throw error instanceof Refusal ? new Refusal(error.code, `${error.message} Or edit a copy with ${copy}.`) : error;
  });
  if (place.onServer && !overwrite)
    throw new Refusal("already_exists", `Pass overwrite: true to change ${opened.ref} itself, or ${copy}.`);
  return place;
}

async function openParts(operations: Operation[], context: Context): Promise<Parts> {
  const refs = new Set(operations.flatMap(({ workflow_ref }) => workflow_ref ?? []));
  const open = async (ref: string) =>
    [ref, (await openWorkflow(ref, { ...context, hasRead: undefined })).file] as const;
  return new Map(await Promise.all(Array.from(refs, open)));
}

export async function editWorkflow(request: EditRequest, operations: Operation[], context: Context): Promise<Edited> {
  const parts = await openParts(operations, context);
  const opened = await openWorkflow(request.workflow_ref, context);
  const place = await destination(opened, request, context);
  // The editor opens an API file from the server's library as an empty canvas.
  const format: Format = request.save_as && place?.onServer ? "ui" : opened.file.format;
  const lost = format === "api" && operations.flatMap(needsEditorFormat)[0];
  if (lost) {
    throw new Refusal(
      "unsupported",
      `${opened.ref} is in API format, which cannot hold ${lost}. Make an editor copy with comfyui_save_workflow and format: "ui", and edit that.`,
    );
  }
  const apply = async ({ document: before, catalogue }: { document: Document; catalogue: Catalogue }) => {
    const { document, changes } = await applyOperations(before, catalogue, operations, parts);
    await uploadMediaOf(operations, document, catalogue, context);
    learnSecrets({ document, catalogue }, context);
    return { document, changes, before, catalogue, problems: await newProblems(before, document, catalogue) };
  };
  const result = await withLoaded(opened, context, apply, ({ problems }) => problems.added.length > 0, [
    ...classesFor(operations),
    ...[...parts.values()].flatMap(nodeTypes),
  ]).catch((error: unknown) => suggestClass(error, context));
  const { document, catalogue, changes } = result;
  let { problems } = result;
  let notKept: NotKept[] = [];

  context.signal.throwIfAborted();
  if (place) {
    const json = savedJson(document, catalogue, opened.file, format);
    const read = await readFrom(place, opened, context);
    const overwrite = request.overwrite || !request.save_as;
    await saveText(place, read === undefined ? freshText(json) : textLike(read, json), { overwrite, read }, context);
  } else if (opened.live) {
    const shown = await opened.live.replace(document);
    notKept = shown.notKept;
    if (notKept.length) problems = await newProblems(result.before, shown.document, catalogue);
  }
  return {
    ref: place?.ref ?? opened.ref,
    isCopy: Boolean(request.save_as),
    changes,
    notKept,
    newProblems: problems.added,
    earlierProblems: problems.earlier,
  };
}

async function suggestClass(error: unknown, { comfy }: Context): Promise<never> {
  if (!(error instanceof UnknownClass)) throw error;
  const guesses = nearest(error.type, (await comfy.catalogue.all()).keys(), 4);
  throw new Refusal("not_found", `${error.message} Nearest: ${guesses.join(", ")}.`);
}
