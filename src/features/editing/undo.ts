// Taking back the last edit of a file, of a workflow on the server, or of the canvas.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import type { Difference } from "../../workflow/diff.ts";
import { compareWorkflows } from "../describe/compare.ts";
import { openWorkflow } from "../library/open.ts";
import { undoLast } from "./history.ts";
import { placeAt } from "./place.ts";

const COMPARING_MS = 5000;

export interface Undone {
  ref: string;
  /** What now runs differently. Unset if the two could not be compared, as while ComfyUI is away. */
  differences?: Difference[];
}

export async function undoEdit(workflowRef: string, context: Context): Promise<Undone> {
  const edited = await openWorkflow(workflowRef, context);
  const { ref, live, text } = edited;
  if (live) await live.undo();
  else if (text !== undefined) await undoLast(await placeAt(ref, context), context);
  else throw new Refusal("unsupported", `${ref} is never changed, so there is nothing to undo.`);
  const comparing = openWorkflow(workflowRef, context).then((restored) => compareWorkflows(edited, restored, context));
  return { ref, differences: await within(COMPARING_MS, comparing).catch(() => undefined) };
}
