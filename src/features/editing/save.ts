// Writing a workflow's text, without ever losing what was there.

import { Refusal } from "../../base/errors.ts";
import { splitBom } from "../../base/text-file.ts";
import type { Context } from "../../services/context.ts";
import { replaceUndoably, withHistory } from "./history.ts";
import { type Place, taken } from "./place.ts";

/** `read` is what the text was made from, if it came from this very place. Nothing else is then replaced. */
export function saveText(
  place: Place,
  text: string,
  { overwrite, read }: { overwrite?: boolean; read?: string },
  context: Context,
): Promise<void> {
  return withHistory(place, context, async (history) => {
    const old = await place.read();
    const [bom, now] = splitBom(old ?? "");
    if (read !== undefined && now !== read) {
      throw new Refusal(
        "conflict",
        `${place.ref} changed while it was being edited, so nothing was written. Look at it again, then repeat the edit.`,
      );
    }
    if (old === undefined) return place.write(text, false);
    if (!overwrite) throw taken(place);
    if (now !== text) await replaceUndoably(place, history, old, read === undefined ? text : bom + text);
  });
}
