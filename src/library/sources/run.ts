// `run:<prompt_id>`: what a past job ran.
import type { Context } from "../../context.ts";
import { Refusal } from "../../errors.ts";
import { quote } from "../../text.ts";
import { readWorkflow } from "../../workflow/read.ts";
import { type Opened, openedResult } from "../opened.ts";

export async function open(id: string, { comfy }: Context): Promise<Opened> {
  const job = await comfy.jobs.get(id);
  if (!job?.prompt) {
    throw new Refusal(
      `ComfyUI does not know the job ${quote(id)}; it forgets them all at a restart. A saved output's path works as a workflow_ref too.`,
    );
  }
  return openedResult(
    `run:${id}`,
    () => readWorkflow(job.workflow),
    () => readWorkflow(job.prompt),
  );
}
