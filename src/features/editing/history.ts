// What each write replaced, so that any process can take it back. A step is a file named by its number and by the
// hash of what was written, and it holds the text from before.
import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, remove, writeAtomic } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../services/context.ts";
import type { Place } from "./place.ts";

const UNDO_STEPS = 20;

interface History {
  /** Where new steps go. */
  folder: string;
  /** Their paths, oldest first. */
  steps: string[];
}

async function stepsIn(folder: string): Promise<string[]> {
  const names = (await ifPresent(readdir(folder))) ?? [];
  return names
    .filter((name) => /^\d+-\w+$/.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** Does the work while no other process writes to that place. */
export function withHistory<T>(place: Place, { state }: Context, work: (history: History) => Promise<T>): Promise<T> {
  const folderOf = (key: string): string => state.path("undo", sha256(key).slice(0, 32));
  const folder = folderOf(place.key);
  const folders = new Set([folderOf(place.typedKey ?? place.key), folder]);
  return state.locked(`undo-${basename(folder)}`, async () => {
    const steps = await Promise.all(Array.from(folders, stepsIn));
    return work({ folder, steps: steps.flat() });
  });
}

/** The old text is kept before it is replaced, so that a crash between the two loses nothing. */
export async function replaceUndoably(
  place: Place,
  { folder, steps }: History,
  old: string,
  text: string,
): Promise<void> {
  const number = Number.parseInt(basename(steps.at(-1) ?? "0"), 10) + 1;
  await writeAtomic(join(folder, `${String(number).padStart(9, "0")}-${sha256(text)}`), old, { mode: 0o600 });
  await place.write(text, true);
  for (const step of steps.slice(0, 1 - UNDO_STEPS)) await remove(step);
}

/** Puts back the bytes from before the last write. */
export function undoLast(place: Place, context: Context): Promise<void> {
  return withHistory(place, context, async ({ steps }) => {
    const text = (await place.read()) ?? "";
    const hash = sha256(text);
    // Steps after the one that fits are writes that failed.
    const last = steps.findLastIndex((step) => step.endsWith(hash));
    if (last < 0) {
      // If the oldest step holds what is there now, none of the writes has left a trace.
      const isUnedited = steps[0] === undefined || (await readFile(steps[0], "utf8")) === text;
      if (isUnedited) throw new Refusal("not_found", `There is no edit of ${place.ref} to undo.`);
      throw new Refusal(
        "conflict",
        `${place.ref} was changed elsewhere since that edit, and undoing would lose those changes.`,
      );
    }
    await place.write(await readFile(steps[last] as string, "utf8"), true);
    for (const step of steps.slice(last)) await remove(step);
  });
}
