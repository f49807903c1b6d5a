// What `status` says of the local install.

import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import { Journal } from "./journal.ts";
import { findRoot } from "./locate.ts";
import { ownProcess } from "./process/record.ts";

/** Empty when there is nothing to tell. It starts no Python. */
export async function hostStatus(context: Context): Promise<string[]> {
  const notes: (string | undefined)[] = [];
  try {
    const ours = await ownProcess(context);
    if (ours) notes.push(`comfy-easel started this ComfyUI (pid ${ours.pid}); comfyui_process can stop it.`);
    if (context.settings.COMFYUI_ROOT) notes.push(await new Journal(await findRoot(context), context.state).warning());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notes.push(error.message);
  }
  return notes.filter((note) => note !== undefined);
}
