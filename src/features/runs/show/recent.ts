import { formatSeconds } from "../../../base/text.ts";
import type { Job } from "../../../services/comfy/job.ts";
import type { Context, Reply } from "../../../services/context.ts";
import { outputsOf } from "../collect.ts";
import { listOutputs } from "../past.ts";

const RECENT_RUNS = 10;

function describeRun(job: Job): string {
  const age = job.createdAt && `${formatSeconds(Math.max(0, Date.now() - job.createdAt) / 1000)} ago`;
  return [`${job.id} ${job.state}`, age, listOutputs(outputsOf(job), 2)].filter(Boolean).join(", ");
}

export async function recentRuns({ comfy }: Context): Promise<Reply> {
  const jobs = await comfy.jobs.recent(RECENT_RUNS);
  const runs = jobs.map((job) => ({ prompt_id: job.id, status: job.state, files: outputsOf(job) }));
  return {
    text: jobs.length
      ? `Recent runs by prompt_id, newest first:\n${jobs.map(describeRun).join("\n")}`
      : "ComfyUI has finished no run since it started.",
    data: { runs },
  };
}
