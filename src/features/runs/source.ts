// `run:<prompt_id>`: what a past job ran.

import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type Opened, openedResult } from "../../services/opened.ts";
import { readWorkflow } from "../../workflow/read.ts";
import { openFile } from "../library/sources/file.ts";
import { copiesOf, runId } from "./past.ts";

export async function open(name: string, context: Context): Promise<Opened> {
  const id = await runId(name, context);
  const ref = `run:${id}`;
  const job = await context.comfy.jobs.get(id);
  if (job?.prompt) {
    return openedResult(
      ref,
      () => readWorkflow(job.workflow),
      () => readWorkflow(job.prompt),
    );
  }
  // A restart empties ComfyUI's history, but each saved output has the workflow inside.
  for (const { path = "" } of await copiesOf(id, context)) {
    const copy = await openFile(path).catch(() => undefined);
    if (copy?.keepsSeeds) return { ...copy, ref };
  }
  throw new Refusal(
    "uncoded",
    `ComfyUI does not know the job ${quote(id)}, and no output of it is saved here. comfyui_show_output with no arguments lists recent runs.`,
  );
}
