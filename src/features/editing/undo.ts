// What each write replaced, so that any process can take it back. A step is a file named by its number and by the
// hash of what was written, and it holds the text from before.
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, writeAtomic } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../services/context.ts";
import type { Place } from "./place.ts";

const UNDO_STEPS = 20;

interface History {
  folder: string;
  /** Oldest first. */
  steps: string[];
}

/** While no other process writes to that place. */
export function withHistory<T>(place: Place, { state }: Context, work: (history: History) => Promise<T>): Promise<T> {
  const id = sha256(place.key).slice(0, 32);
  const folder = state.path("undo", id);
  return state.locked(`undo-${id}`, async () => {
    const names = (await ifPresent(readdir(folder))) ?? [];
    return work({ folder, steps: names.filter((name) => /^\d+-\w+$/.test(name)).sort() });
  });
}

/** The old text is kept before it is replaced, so that a crash between the two loses nothing. */
export async function replaceUndoably(
  place: Place,
  { folder, steps }: History,
  old: string,
  text: string,
): Promise<void> {
  const number = Number.parseInt(steps.at(-1) ?? "0", 10) + 1;
  await writeAtomic(join(folder, `${String(number).padStart(9, "0")}-${sha256(text)}`), old, { mode: 0o600 });
  await place.write(text, true);
  for (const name of steps.slice(0, 1 - UNDO_STEPS)) await rm(join(folder, name));
}

/** Puts back the bytes from before the last write. */
export function undoLast(place: Place, context: Context): Promise<void> {
  return withHistory(place, context, async ({ folder, steps }) => {
    const now = sha256((await place.read()) ?? "");
    // Steps after the one that fits are writes that failed.
    const last = steps.findLastIndex((name) => name.endsWith(now));
    if (steps.length === 0) throw new Refusal("uncoded", `There is no edit of ${place.ref} to undo.`);
    if (last < 0)
      throw new Refusal(
        "uncoded",
        `${place.ref} was changed elsewhere since that edit, and undoing would lose those changes.`,
      );
    await place.write(await readFile(join(folder, steps[last] as string), "utf8"), true);
    for (const name of steps.slice(last)) await rm(join(folder, name));
  });
}
