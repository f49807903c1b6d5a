// `run:last` in a batch. Left as it is, it would come to mean the batch's own rows.
import { Refusal } from "../../base/errors.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import type { Context } from "../../services/context.ts";
import { requireRun } from "../runs/find.ts";

/** In JSON text, the start of a string that is such a reference. */
const LAST = /(?<!\\)" *run: *last(?=\/| *")/gi;

/** With the id of the run that is the newest now, at any depth. */
export async function withLastPinned<T>(values: T, context: Context): Promise<T> {
  const json = stringifyJson(values);
  if (!json.match(LAST)) return values;
  const { id } = await requireRun("last", context);
  return parseJson(json.replace(LAST, () => `"run:${id}`)) as T;
}

/** A file outlives the call, and would mean another run each time that the batch is resumed. */
export function refuseLast(fields: object, where: string): void {
  if (stringifyJson(fields).match(LAST))
    throw new Refusal("invalid_argument", `${where}: run:last would change from row to row. Give run:<prompt_id>.`);
}
