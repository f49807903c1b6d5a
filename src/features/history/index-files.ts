// Brings what was made without us into the search index: the media in ComfyUI's output folder, and the prompts inside.
import { pool } from "../../base/async.ts";
import type { Context } from "../../services/context.ts";
import { type OutsideFile, OutsideFiles, pathOf } from "../../services/store/outside.ts";
import { msUntil } from "../runs/follow.ts";
import { promptInFile } from "../runs/outside.ts";
import { pathOnServer } from "../runs/past.ts";
import { changesIn } from "./changes.ts";
import { type Entry, putEntries, removeEntry } from "./entries.ts";
import { summarise } from "./summary.ts";

const STEP = 250;
const READ_AT_ONCE = 8;

async function entryOf(file: OutsideFile, context: Context): Promise<Entry> {
  const summary = summarise(await promptInFile(pathOf(file), context));
  return {
    id: file.id,
    createdAt: file.modifiedAt,
    state: "succeeded",
    status: "succeeded",
    summary,
    files: [pathOnServer(file)],
  };
}

/** Newest first. False if time ran out first; the next search goes on from there. */
export async function indexFiles(root: string, deadline: number, context: Context): Promise<boolean> {
  const { database } = context.state;
  const stored = new OutsideFiles(database);
  const { added, gone, isWhole } = await changesIn(root, deadline, database);
  if (gone.length > 0) {
    database.transaction(() => {
      for (const { id } of gone) {
        stored.remove(id);
        removeEntry(database, id);
      }
    });
  }
  added.sort((a, b) => b.modifiedAt - a.modifiedAt);
  for (let start = 0; start < added.length; start += STEP) {
    if (start > 0 && msUntil(deadline) <= 0) return false;
    context.signal.throwIfAborted();
    const files = added.slice(start, start + STEP);
    const entries = await pool(files, READ_AT_ONCE, (file) => entryOf(file, context));
    database.transaction(() => {
      for (const file of files) stored.add(file);
      putEntries(
        database,
        entries.filter(({ id }) => !stored.isMadeByRun(id)),
      );
    });
  }
  return isWhole;
}
