// What a run needs in order to inpaint a result with a mask that was painted in the page.
import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../services/context.ts";
import { summarise } from "../history/summary.ts";
import { openWorkflow } from "../library/open.ts";
import { requireRun } from "../runs/find.ts";
import { promptOfRun } from "../runs/outside.ts";
import { mediaOf, upload } from "../runs/upload.ts";

const ANY_MODEL = "auto:inpaint";

/** The model that made the picture matches its style best, if it can inpaint. */
async function workflowFor(id: string, context: Context): Promise<string> {
  for (const model of summarise(await promptOfRun(await requireRun(id, context), context)).models) {
    try {
      return (await openWorkflow(`${ANY_MODEL}/${model}`, context)).ref;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return ANY_MODEL;
}

export async function prepareInpaint(
  id: string,
  png: string,
  context: Context,
): Promise<{ mask: string; workflow: string }> {
  const media = await mediaOf(new Blob([Uint8Array.fromBase64(png)]), `mask-${sha256(png).slice(0, 12)}`, "The mask");
  const [name, workflow] = await Promise.all([upload(media, context), workflowFor(id, context)]);
  return { mask: `${name} [input]`, workflow };
}
