// Waiting until a run is closed, or the caller's time is up.
import { poll, within } from "../../base/async.ts";
import { explain } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { Unreachable } from "../../base/net/errors.ts";
import { formatSeconds } from "../../base/text.ts";
import { isFinished, type Job } from "../../services/comfy/job.ts";
import type { Steps } from "../../services/comfy/log.ts";
import type { Context, Progress } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { hasEnded, type Run } from "../../services/store/run.ts";
import { estimateRun } from "./estimate.ts";
import { type Watched, watcherOf } from "./watcher.ts";

const PROGRESS_EVERY_MS = 250;
/** Past the deadline, a last look and then the downloads may take this much longer. */
const GRACE_MS = { look: 1500, saving: 3000 };
/** How long a wait outlasts a server that does not answer. One that takes the connection may only be busy. */
const PATIENCE_MS = { away: 60_000, silent: 600_000 };

/** Where a run stands that is not closed yet. */
export type Standing =
  | { status: "preparing" | "saving" }
  | { status: "pending"; ahead?: number; usualSeconds?: number }
  | { status: "running"; node?: string; nodeClass?: string; steps?: Steps; usualSeconds?: number; secondsLeft?: number }
  | { status: "unreachable"; reason: string; hasGivenUp: boolean };

export interface WaitOptions {
  /** A `performance.now()`. */
  deadline: number;
  maxImages: number;
}

export const deadlineIn = (seconds: number): number => performance.now() + seconds * 1000;

export const msUntil = (deadline: number): number => deadline - performance.now();

/** Call this first: the wait is counted from here, so that preparing a job does not lengthen the call. */
export function waitOptionsOf(args: { timeout?: number; max_images?: number }): WaitOptions {
  return { deadline: deadlineIn(args.timeout ?? LIMITS.waitSeconds), maxImages: args.max_images ?? 2 };
}

/** The run once it is closed, else where it stands. Undefined if its record has been replaced. */
export async function follow(run: Run, deadline: number, context: Context): Promise<Run | Standing | undefined> {
  if (!run.isOpen) return run;
  const { tracker } = context.comfy;
  const watcher = watcherOf(context);
  const watched = watcher.watch(run);
  const closed = watched.closed.promise;
  const started = Date.now();
  // Looked up after the first pause, so that a short job does not pay for it.
  let usual: { seconds?: number } | undefined;
  const timed = <S extends Standing>(standing: S): S => withTimes(standing, usual?.seconds, run, context);
  const report = (): void => context.progress(progressOf(timed(standingInQueue(watched, context))));

  tracker.on(`job:${run.jobId}`, report);
  try {
    for (let isLastLook = false; ; ) {
      const done = await within(isLastLook ? 0 : Math.min(PROGRESS_EVERY_MS, msUntil(deadline)), closed);
      if (done) return done.run;
      context.signal.throwIfAborted();
      const now = new Ledger(context).get(run.id);
      if (!now?.isOpen) return now;
      usual ??= usualTimeOf(run, context);
      const standing = timed(standingOf(now, watched, started, context));
      if (isLastLook || (standing.status === "unreachable" && standing.hasGivenUp)) return standing;
      context.progress(progressOf(standing));
      if (msUntil(deadline) > 0) continue;
      await within(GRACE_MS.look, watcher.look(watched));
      if (watched.saving) await within(context.oneShot ? Infinity : GRACE_MS.saving, watched.saving);
      isLastLook = true;
    }
  } finally {
    tracker.off(`job:${run.jobId}`, report);
  }
}

function standingOf(run: Run, watched: Watched, waitStarted: number, context: Context): Standing {
  const { failure, saving } = watched;
  if (run.state === "preparing") return { status: "preparing" };
  if (!failure || saving) return hasEnded(run) ? { status: "saving" } : standingInQueue(watched, context);
  const { error, since } = failure;
  const patience = error instanceof Unreachable && error.cause === "timeout" ? PATIENCE_MS.silent : PATIENCE_MS.away;
  const hasGivenUp = Date.now() - Math.max(since, waitStarted) > patience;
  return { status: "unreachable", reason: explain(error), hasGivenUp };
}

function standingInQueue({ jobId, job }: Watched, { comfy }: Context): Standing {
  const { node, steps } = comfy.tracker.of(jobId);
  if (!node && job?.state !== "running") return { status: "pending", ahead: job?.ahead };
  return { status: "running", node, nodeClass: node && job?.prompt?.[node]?.class_type, steps };
}

/** Undefined while the run has no prompt yet. */
function usualTimeOf({ id, ref }: Run, context: Context): { seconds?: number } | undefined {
  const prompt = new Ledger(context).promptOf(id);
  return prompt && { seconds: estimateRun({ prompt, ref }, context)?.seconds };
}

/** ComfyUI tells when a job began only to the process that queued it, so only that one knows the time left. */
function withTimes<S extends Standing>(
  standing: S,
  usualSeconds: number | undefined,
  { jobId }: Run,
  { comfy }: Context,
): S {
  if (!usualSeconds || (standing.status !== "pending" && standing.status !== "running")) return standing;
  const { nodeStartedAt, nodeSeconds = {}, steps } = comfy.tracker.of(jobId);
  if (nodeStartedAt === undefined) return { ...standing, usualSeconds };
  const spent = Object.values(nodeSeconds).reduce((sum, each) => sum + each, -msUntil(nodeStartedAt) / 1000);
  const left = usualSeconds - spent;
  return { ...standing, usualSeconds, secondsLeft: left > (steps?.secondsLeft ?? 0) ? left : undefined };
}

function timeOf({
  usualSeconds = 0,
  secondsLeft = 0,
  steps,
}: Partial<Standing & { status: "running" }>): string | false {
  if (secondsLeft >= 1) return `about ${formatSeconds(secondsLeft)} left`;
  if (steps?.secondsLeft) return `about ${formatSeconds(steps.secondsLeft)} left in this node`;
  return usualSeconds >= 1 && `usually takes ${formatSeconds(usualSeconds)}`;
}

export function progressOf(standing: Standing): Progress {
  if (standing.status === "unreachable") return { message: standing.reason };
  if (standing.status === "pending") {
    const { ahead, usualSeconds } = standing;
    return {
      message: [ahead ? `queued behind ${ahead}` : "queued", timeOf({ usualSeconds })].filter(Boolean).join(", "),
    };
  }
  if (standing.status !== "running") return { message: standing.status };
  const { node, nodeClass, steps } = standing;
  const parts = [
    node ? `running node ${node}${nodeClass ? ` (${nodeClass})` : ""}` : "running",
    steps && `step ${steps.value}/${steps.max}`,
    timeOf(standing),
  ];
  return { message: parts.filter(Boolean).join(", "), fraction: steps && steps.value / steps.max };
}

/** For a job that is no run of ours: as it is when it has ended or time is up. Undefined if the server lacks it. */
export async function followJob(id: string, deadline: number, { comfy, signal }: Context): Promise<Job | undefined> {
  let job: Job | undefined;
  const hasLeftQueue = async (): Promise<boolean> => {
    job = await comfy.jobs.get(id);
    return !job || isFinished(job);
  };
  await poll(hasLeftQueue, { everyMs: 50, timeoutMs: msUntil(deadline), signal });
  return job;
}
