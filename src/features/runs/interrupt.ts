// Stopping jobs, and no job but those meant.

import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { isFinished, type Job } from "../../services/comfy/job.ts";
import type { Context, Reply } from "../../services/context.ts";
import { deadlineIn, follow } from "./follow.ts";
import { isSweepId, loadSweep } from "./sweep/record.ts";

/** A node stops only between two steps. */
const STOP_WAIT_SECONDS = 10;

export async function interrupt(args: { prompt_id?: string; clear_queue?: boolean }, context: Context): Promise<Reply> {
  const { comfy } = context;
  const sweep = args.prompt_id && isSweepId(args.prompt_id) ? await loadSweep(args.prompt_id, context) : undefined;
  const named = new Set(sweep?.cells.map((cell) => cell.prompt_id) ?? [args.prompt_id]);
  const queue = await comfy.jobs.queue();
  const chosen: Job[] = [];
  const foreign: Job[] = [];
  for (const job of queue) {
    const implied = job.state === "running" ? !args.prompt_id : args.clear_queue;
    if (named.has(job.id)) chosen.push(job);
    else if (implied) ((await comfy.isOurs(job)) ? chosen : foreign).push(job);
  }
  if (args.prompt_id && !chosen.some((job) => named.has(job.id))) {
    if (sweep) throw new Refusal("uncoded", `Nothing was stopped: all runs of ${sweep.id} have already ended.`);
    const job = await comfy.jobs.get(args.prompt_id);
    throw new Refusal(
      "uncoded",
      `Nothing was stopped: ${args.prompt_id} ${job ? `has already ended (${job.state})` : "is not known to ComfyUI"}.`,
    );
  }
  const spared = foreign.length
    ? `Left alone, as someone else queued them; pass prompt_id to stop one: ${listSome(foreign.map((job) => job.id))}`
    : "";
  if (!chosen.length && spared) throw new Refusal("uncoded", `Nothing was stopped. ${spared}`);

  const outcomes = await cancel(
    chosen.map((job) => job.id),
    context,
  );
  const lines = outcomes.map(({ prompt_id, outcome }) => `${prompt_id}: ${outcome}`);
  return {
    text: [listSome(lines, 10, "\n") || "Nothing is running.", spared].join("\n").trim(),
    data: { jobs: outcomes },
  };
}

/** Cancels the jobs, and reads back what became of each. */
export async function cancel(ids: string[], context: Context): Promise<{ prompt_id: string; outcome: string }[]> {
  if (ids.length) await context.comfy.jobs.cancel(ids);
  const deadline = deadlineIn(STOP_WAIT_SECONDS);
  const outcomes = [];
  for (const id of ids) {
    const sighting = await follow(id, deadline, context);
    const outcome =
      "lost" in sighting
        ? "removed from the queue"
        : "job" in sighting
          ? outcomeOf(sighting.job)
          : sighting.unreachable;
    outcomes.push({ prompt_id: id, outcome });
  }
  return outcomes;
}

function outcomeOf(job: Job): string {
  if (!isFinished(job)) return "asked to stop, but its node is still working";
  return job.state === "cancelled" ? "interrupted" : `${job.state} before it could be stopped`;
}
