// Stopping jobs, and no job but those meant.
import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import { listSome } from "../../base/text.ts";
import type { Job, JobState } from "../../services/comfy/job.ts";
import type { Context, Services } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { hasEnded, type Run } from "../../services/store/run.ts";
import { deadlineIn, followJob } from "./follow.ts";
import { isSweepId, loadSweep } from "./sweep/record.ts";

/** A node stops only between two steps. */
const STOP_WAIT_SECONDS = 10;

export interface Stopped {
  /** Each job's state afterwards. `removed`: it never started. */
  jobs: { id: string; state: JobState | "removed" | "unreachable" }[];
  /** Jobs that were left alone because someone else queued them. */
  spared: string[];
}

export async function stopJobs(jobIds: string[], services: Services): Promise<void> {
  const ledger = new Ledger(services);
  for (const id of jobIds) ledger.markCancelling(id);
  if (jobIds.length > 0) await services.comfy.jobs.cancel(jobIds);
}

async function runsNamed(id: string, context: Context): Promise<Run[]> {
  const run = new Ledger(context).get(id);
  return run ? [run] : isSweepId(id) ? (await loadSweep(id, context)).runs : [];
}

/** Without an id: our running job. `clearQueue` adds our waiting ones. */
export async function interrupt(id: string | undefined, clearQueue: boolean, context: Context): Promise<Stopped> {
  const { comfy } = context;
  const ledger = new Ledger(context);
  const runs = id ? await runsNamed(id, context) : [];
  // Whoever is sending these looks at the ledger before each step.
  const unsent = runs.filter((run) => !hasEnded(run) && run.state !== "queued");
  for (const run of unsent) {
    ledger.markCancelling(run.id);
    if (run.state === "preparing") ledger.end(run.id, "cancelled");
  }
  const removed = unsent.map((run) => ({ id: run.id, state: "removed" as const }));
  if (runs[0]?.state === "preparing") return { jobs: removed, spared: [] };

  const named = new Set([id, ...runs.map((run) => run.jobId)]);
  // A node pack may have queued the rest of the work under another id.
  const isNamed = (job: Job): boolean => named.has(job.id) || runs.some((run) => run.id === job.origin);
  const chosen: Job[] = [];
  const spared: string[] = [];
  for (const job of await comfy.jobs.queue()) {
    const isImplied = job.state === "running" ? !id : clearQueue;
    if (isNamed(job) || (isImplied && (await comfy.isOurs(job)))) chosen.push(job);
    else if (isImplied) spared.push(job.id);
  }
  if (id && unsent.length === 0 && !chosen.some(isNamed)) throw await nothingToStop(id, runs, context);
  if (!id && chosen.length === 0 && spared.length > 0) {
    throw new Refusal("not_allowed", `Nothing was stopped. ${describeSpared(spared)}`);
  }

  const ids = chosen.map((job) => job.id);
  await stopJobs(ids, context);
  const deadline = deadlineIn(STOP_WAIT_SECONDS);
  const jobs: Stopped["jobs"] = [];
  for (const jobId of ids) jobs.push({ id: jobId, state: await stateAfterStop(jobId, deadline, context) });
  return { jobs: [...jobs, ...removed.filter((run) => !ids.includes(run.id))], spared };
}

export function describeSpared(ids: string[]): string {
  return `Left alone, as someone else queued them; pass prompt_id to stop one: ${listSome(ids)}`;
}

async function nothingToStop(id: string, [run]: Run[], { comfy }: Context): Promise<Refusal> {
  if (run && !hasEnded(run) && run.server !== comfy.server.key) {
    return new Refusal("conflict", `Nothing was stopped: ${id} was sent to ${run.server}.`);
  }
  if (isSweepId(id)) return new Refusal("conflict", `Nothing was stopped: all runs of ${id} have already ended.`);
  const state = run && hasEnded(run) ? run.state : (await comfy.jobs.get(run?.jobId ?? id))?.state;
  if (state) return new Refusal("conflict", `Nothing was stopped: ${id} has already ended (${state}).`);
  return new Refusal("not_found", `Nothing was stopped: ${id} is not known to ComfyUI.`);
}

async function stateAfterStop(id: string, deadline: number, context: Context): Promise<Stopped["jobs"][0]["state"]> {
  try {
    return (await followJob(id, deadline, context))?.state ?? "removed";
  } catch (error) {
    if (error instanceof Unreachable) return "unreachable";
    throw error;
  }
}
