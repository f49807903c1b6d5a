// `run:<prompt_id>`: what a past job ran.
import type { Context } from "../../context.ts";
import { Refusal } from "../../errors.ts";
import { quote } from "../../text.ts";
import { readWorkflow } from "../../workflow/read.ts";
import type { Opened } from "../opened.ts";

export async function open(id: string, { comfy }: Context): Promise<Opened> {
  const job = await comfy.jobs.get(id);
  if (!job?.prompt) {
    throw new Refusal(
      `ComfyUI does not know the job ${quote(id)}; it forgets them all at a restart. A saved output's path works as a workflow_ref too.`,
    );
  }
  return { ref: `run:${id}`, file: readWorkflow(job.workflow ?? job.prompt), keepsSeeds: true };
}
