// Where a run's time went.
import type { Context } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Run } from "../../services/store/run.ts";
import { estimateRun } from "./estimate.ts";

export interface Timing {
  seconds: number;
  /** Slowest first. Empty unless the process that queued the job heard it run. */
  nodes: { node: string; class_type?: string; seconds: number }[];
  /** How many nodes did not have to run. */
  cached: number;
  /** What earlier runs with the same nodes, steps and size took. */
  usualSeconds?: number;
  /** How long it waited for the jobs ahead of it. */
  queuedSeconds?: number;
}

export function timingOf(run: Run, context: Context): Timing | undefined {
  const { seconds, nodeSeconds = {}, cachedNodes = [] } = run.outcome;
  if (seconds === undefined) return undefined;
  const prompt = new Ledger(context).promptOf(run.id);
  const nodes = Object.entries(nodeSeconds)
    .map(([node, seconds]) => ({ node, class_type: prompt?.[node]?.class_type, seconds }))
    .sort((a, b) => b.seconds - a.seconds);
  const usual = prompt && estimateRun({ prompt, ref: run.ref, before: run.number }, context);
  // Only a run that was heard has its end recorded as it happens.
  const queuedSeconds =
    nodes.length > 0 && run.endedAt ? Math.max(0, (run.endedAt - run.createdAt) / 1000 - seconds) : undefined;
  return {
    seconds,
    nodes,
    cached: cachedNodes.length,
    usualSeconds: usual?.isScaled ? undefined : usual?.seconds,
    queuedSeconds,
  };
}
