// Taking back the last edit of a file, of a workflow on the server, or of the canvas.
import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import { openWorkflow } from "../library/open.ts";
import { undoLast } from "./history.ts";
import { placeAt } from "./place.ts";
import { inTurn } from "./turns.ts";

export interface Undone {
  ref: string;
}

export function undoEdit(workflowRef: string, context: Context): Promise<Undone> {
  return inTurn(workflowRef, async () => {
    const { ref, live, text } = await openWorkflow(workflowRef, context);
    if (live) await live.undo();
    else if (text !== undefined) await undoLast(await placeAt(ref, context), context);
    else throw new Refusal("unsupported", `${ref} is never changed, so there is nothing to undo.`);
    return { ref };
  });
}
