// Waiting for a job. The socket says when to look; polling looks anyway, so a silent socket hangs nothing.

import { formatSeconds } from "../../base/text.ts";
import { Unreachable } from "../../services/comfy/http.ts";
import { isFinished, type Job } from "../../services/comfy/job.ts";
import type { Live } from "../../services/comfy/tracker.ts";
import type { Context, Progress } from "../../services/context.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1000;
/** A look that starts just before the deadline may take this much longer. */
const GRACE_MS = 2000;

/** How a wait ended: with the job in any state, with a server that does not know it, or with one that is silent. */
export type Sighting = { job: Job } | { lost: true } | { unreachable: string };

export function deadlineIn(seconds: number): number {
  return performance.now() + seconds * 1000;
}

/** Settles as `work` does, or with undefined at the deadline. The work itself goes on. */
export function until<T>(deadline: number, work: Promise<T>): Promise<T | undefined> {
  if (deadline === Infinity) return work;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.min(Math.max(0, deadline - performance.now()), 2 ** 31 - 1), undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export async function follow(id: string, deadline: number, context: Context): Promise<Sighting> {
  const { comfy } = context;
  const live = comfy.tracker.of(id);
  let job: Job | undefined;
  let wake = (): void => {};
  const onNews = (): void => (live.ended ? wake() : context.progress(progressOf(live, job)));
  const rest = (ms: number): Promise<unknown> =>
    until(Math.min(deadline, performance.now() + ms), new Promise<void>((resolve) => (wake = resolve)));

  comfy.tracker.on(`job:${id}`, onNews);
  try {
    // Most of the time the socket will say that the job has ended, and one look is then enough.
    if (live.ours && !live.ended && comfy.socket.isOpen) await rest(FIRST_PAUSE_MS);
    for (let pause = FIRST_PAUSE_MS / 4; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
      context.signal.throwIfAborted();
      const endedBefore = live.ended;
      const looking = look(id, Math.max(deadline, performance.now()) + GRACE_MS, context);
      if (live.ended && live.file) {
        // It then arrives together with the history that will name it.
        comfy.files.prefetch(live.file);
        live.file = undefined;
      }
      const sighting = await looking;
      job = "job" in sighting ? sighting.job : job;
      if ("lost" in sighting || (job && isFinished(job)) || performance.now() >= deadline) return sighting;
      context.progress("unreachable" in sighting ? { message: sighting.unreachable } : progressOf(live, job));
      if (live.ours) void comfy.socket.connect();
      if (endedBefore || !live.ended) await rest(pause);
    }
  } finally {
    comfy.tracker.off(`job:${id}`, onNews);
  }
}

async function look(id: string, deadline: number, { comfy }: Context): Promise<Sighting> {
  const lookup = comfy.jobs.get(id).then(
    (job): Sighting => (job ? { job } : { lost: true }),
    (error: unknown): Sighting => {
      if (error instanceof Unreachable) return { unreachable: error.message };
      throw error;
    },
  );
  return (await until(deadline, lookup)) ?? { unreachable: "ComfyUI is too busy to answer." };
}

export function progressOf({ node, steps }: Live, job?: Job): Progress {
  if (!node && job?.state !== "running") return { message: job?.ahead ? `queued behind ${job.ahead}` : "queued" };
  const nodeClass = node && job?.prompt?.[node]?.class_type;
  const parts = [
    node ? `running node ${node}${nodeClass ? ` (${nodeClass})` : ""}` : "running",
    steps && `step ${steps.value}/${steps.max}`,
    steps?.secondsLeft && `about ${formatSeconds(steps.secondsLeft)} left in this node`,
  ];
  return { message: parts.filter(Boolean).join(", "), fraction: steps && steps.value / steps.max };
}
