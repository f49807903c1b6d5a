// Runs and sweeps, as `wait_for_workflow` and `interrupt_workflow` see them.
import * as z from "zod";
import { lines, listSome } from "../../base/text.ts";
import { recordedIds, serverOfRun, wholeId } from "../../features/runs/find.ts";
import { waitOptionsOf } from "../../features/runs/follow.ts";
import { describeSpared, interrupt, type Stopped } from "../../features/runs/interrupt.ts";
import { waitFor } from "../../features/runs/wait.ts";
import type { Context, Reply } from "../../services/context.ts";
import { isBatchId } from "../../services/store/batches.ts";
import type { IdKind } from "../../services/work/kind.ts";
import { describeResult } from "../wording/runs.ts";

export const stoppedData = z.object({ jobs: z.array(z.object({ prompt_id: z.string(), outcome: z.string() })) });

const STILL_WORKING = "asked to stop, but its node is still working";
const OUTCOMES: Record<Stopped["jobs"][number]["state"], string> = {
  removed: "removed from the queue",
  cancelled: "interrupted",
  pending: STILL_WORKING,
  running: STILL_WORKING,
  succeeded: "succeeded before it could be stopped",
  failed: "failed before it could be stopped",
  unreachable: "asked to stop, and then ComfyUI did not answer",
};

function describeStopped({ jobs, spared }: Stopped): Reply {
  const outcomes = jobs.map(({ id, state }) => ({ prompt_id: id, outcome: OUTCOMES[state] }));
  const rows = outcomes.map(({ prompt_id, outcome }) => `${prompt_id}: ${outcome}`);
  return {
    text: lines(listSome(rows, 10, "\n") || "Nothing is running.", spared.length && describeSpared(spared)),
    data: { jobs: outcomes },
  };
}

export const runs: IdKind = {
  find: async (given, context) => (await recordedIds(given, context)).filter((id) => !isBatchId(id)),
  serverOf: async (id, context) => serverOfRun(id, context),
  async wait(given, options, context) {
    const wait = waitOptionsOf(options);
    return describeResult(await waitFor(await wholeId(given, context), wait, context));
  },
  async cancel(given, { clear_queue = false }, context) {
    return describeStopped(await interrupt(await wholeId(given, context), clear_queue, context));
  },
};

/** `interrupt_workflow` without an id. */
export async function stopOurJobs(
  { clear_queue = false }: { clear_queue?: boolean },
  context: Context,
): Promise<Reply> {
  return describeStopped(await interrupt(undefined, clear_queue, context));
}
