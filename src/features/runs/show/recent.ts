import { Unreachable } from "../../../base/net/errors.ts";
import type { Context } from "../../../services/context.ts";
import { Ledger } from "../../../services/store/ledger.ts";
import type { Output, Run } from "../../../services/store/run.ts";
import { outputsOf } from "../collect.ts";
import { runStatusOf } from "../status.ts";

const RECENT_RUNS = 10;

export interface RecentRun {
  id: string;
  state: string;
  createdAt?: number;
  files: Output[];
}

const recentOf = (run: Run): RecentRun => ({ ...run, state: run.state === "succeeded" ? runStatusOf(run) : run.state });

/** Newest first: ours from the ledger, and those that the server ran for anyone else. */
export async function recentRuns(context: Context): Promise<RecentRun[]> {
  const { comfy } = context;
  const ledger = new Ledger(context);
  const jobs = await comfy.jobs.recent(RECENT_RUNS).catch((error: unknown) => {
    if (error instanceof Unreachable && ledger.recent(comfy.server.key, 1).length > 0) return [];
    throw error;
  });
  const runs = new Map(ledger.recent(comfy.server.key, RECENT_RUNS).map((run) => [run.jobId, recentOf(run)]));
  for (const job of jobs) {
    const recorded = ledger.get(job.id);
    const fromServer = { ...job, createdAt: recorded?.createdAt ?? job.createdAt, files: outputsOf(job) };
    runs.set(job.id, recorded?.endedAt ? recentOf(recorded) : fromServer);
  }
  return [...runs.values()].sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0)).slice(0, RECENT_RUNS);
}
