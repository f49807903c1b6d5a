// From a reference and operations to an edited workflow in its place, and the reply that says what changed.

import { Refusal } from "../../base/errors.ts";
import { clip, lines, listSome, nearest } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import type { Document } from "../../workflow/document.ts";
import { UnknownClass } from "../../workflow/edit/add.ts";
import { applyOperations, classesFor, type Operation } from "../../workflow/edit/index.ts";
import { newProblems } from "../../workflow/edit/new-problems.ts";
import { needsEditorFormat } from "../../workflow/edit/operations.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { type Place, placeAt } from "./place.ts";
import { saveText } from "./save.ts";
import { type Format, freshText, savedJson, textLike } from "./save-text.ts";
import { undoLast } from "./undo.ts";

export interface EditRequest {
  workflow_ref: string;
  save_as?: string;
  overwrite?: boolean;
}

const SHOWN_CHANGES = 25;

/** Models send several edits of one workflow at once. Each then starts from what the one before left. */
const queues = new Map<string, Promise<unknown>>();

export function editWorkflow(request: EditRequest, operations: Operation[], context: Context): Promise<Reply> {
  const ref = request.workflow_ref;
  const isUndo = operations.every(({ op }) => op === "undo");
  const work = (): Promise<Reply> =>
    isUndo ? undo(request, operations.length, context) : edit(request, operations, context);
  const turn = (queues.get(ref) ?? Promise.resolve()).then(work, work);
  queues.set(ref, turn);
  return turn.finally(() => queues.get(ref) === turn && queues.delete(ref));
}

/** Undefined for an edit that the source takes itself. */
async function destination(
  opened: Opened,
  { save_as, overwrite }: EditRequest,
  context: Context,
): Promise<Place | undefined> {
  if (save_as) return placeAt(save_as, context);
  if (opened.live) return undefined;
  const copy = 'save_as, such as "mine.json" or "server:mine"';
  if (opened.text === undefined) throw new Refusal("uncoded", `${opened.ref} cannot be changed itself. Pass ${copy}.`);
  const place = await placeAt(opened.ref, context).catch((error: unknown) => {
    throw error instanceof Refusal ? new Refusal("uncoded", `${error.message} Or edit a copy with ${copy}.`) : error;
  });
  if (place.onServer && !overwrite)
    throw new Refusal("uncoded", `Pass overwrite: true to change ${opened.ref} itself, or ${copy}.`);
  return place;
}

/** What was read from the place, if that is where the workflow came from. */
export async function readFrom(place: Place, { ref, text }: Opened, context: Context): Promise<string | undefined> {
  if (text === undefined || ref === place.ref) return text;
  const own = await placeAt(ref, context).catch(() => undefined);
  return own?.key === place.key ? text : undefined;
}

async function edit(request: EditRequest, operations: Operation[], context: Context): Promise<Reply> {
  context.signal.throwIfAborted();
  const opened = await openWorkflow(request.workflow_ref, context);
  const place = await destination(opened, request, context);
  // The editor opens an API file from the server's library as an empty canvas.
  const format: Format = request.save_as && place?.onServer ? "ui" : opened.file.format;
  const lost = format === "api" && operations.flatMap(needsEditorFormat)[0];
  if (lost) {
    throw new Refusal(
      "uncoded",
      `${opened.ref} is in API format, which cannot hold ${lost}. Make an editor copy with comfyui_save_workflow and format: "ui", and edit that.`,
    );
  }
  const apply = async ({ document: before, catalogue }: { document: Document; catalogue: Catalogue }) => {
    const edited = await applyOperations(before, catalogue, operations);
    return { ...edited, before, catalogue, faults: await newProblems(before, edited.document, catalogue) };
  };
  const result = await withLoaded(
    opened,
    context,
    apply,
    ({ faults }) => faults.added.length > 0,
    classesFor(operations),
  ).catch((error: unknown) => suggestClass(error, context));
  const { document, catalogue, changes } = result;
  let { faults } = result;

  context.signal.throwIfAborted();
  if (place) {
    const json = savedJson(document, catalogue, opened.file, format);
    const read = await readFrom(place, opened, context);
    const overwrite = request.overwrite || !request.save_as;
    await saveText(place, read === undefined ? freshText(json) : textLike(read, json), { overwrite, read }, context);
  } else if (opened.live) {
    const shown = await opened.live.replace(document);
    changes.unshift(...shown.differences);
    if (shown.differences.length) faults = await newProblems(result.before, shown.document, catalogue);
  }
  const ref = place?.ref ?? opened.ref;
  return {
    text: lines(
      `${request.save_as ? "Saved" : "Edited"} ${ref}`,
      listSome(
        changes.map((line) => clip(line, 600)),
        SHOWN_CHANGES,
        "\n",
      ),
      faults.added.length &&
        `A run would now fail:\n${listSome(
          faults.added.map(({ message }) => `- ${message}`),
          6,
          "\n",
        )}`,
      faults.earlier && `Faults from before this edit: ${faults.earlier}; comfyui_get_workflow lists them.`,
    ),
    data: {
      workflow_ref: ref,
      changes,
      problems: faults.added.map(({ message }) => message),
      earlier_problems: faults.earlier,
    },
  };
}

async function suggestClass(error: unknown, { comfy }: Context): Promise<never> {
  if (!(error instanceof UnknownClass)) throw error;
  const guesses = nearest(error.type, (await comfy.catalogue.all()).keys(), 4);
  throw new Refusal("uncoded", `${error.message} Nearest: ${guesses.join(", ")}.`);
}

async function undo(request: EditRequest, steps: number, context: Context): Promise<Reply> {
  if (request.save_as || steps > 1)
    throw new Refusal("uncoded", "undo takes back one call, in place. Send it alone, without save_as.");
  const opened = await openWorkflow(request.workflow_ref, context);
  if (opened.live) await opened.live.undo();
  else if (opened.text === undefined)
    throw new Refusal("uncoded", `${opened.ref} is never changed, so there is nothing to undo.`);
  else await undoLast(await placeAt(opened.ref, context), context);
  return { text: `Undid the last edit of ${opened.ref}`, data: { workflow_ref: opened.ref, undone: true } };
}
