// From a checked plan to jobs on the server: upload, record, submit. Nothing is sent that the ledger does not have.

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { failureCodeOf, messageOf, Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { submit } from "../../services/comfy/submit.ts";
import { type Accepted, Unconfirmed } from "../../services/comfy/verdict.ts";
import type { Context } from "../../services/context.ts";
import type { Queued } from "../../services/opened.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { nodePackFolderOf } from "../../workflow/catalogue.ts";
import { refuseProblems } from "./check.ts";
import { takeDrawn } from "./drawn.ts";
import { withoutIdleSecrets } from "./embedded.ts";
import { callerOf } from "./find.ts";
import { skippedOutputs } from "./findings.ts";
import { chooseOutputFolder } from "./folders.ts";
import { stopJobs } from "./interrupt.ts";
import { withSeed } from "./names.ts";
import type { PlannedJob, RunPlan } from "./plan.ts";
import { sendingOrder } from "./sweep/order.ts";
import { watcherOf } from "./watcher.ts";

/** One request to run, on its way to the server. */
export interface Launch {
  /** Of the run, or of the sweep. */
  id: string;
  /** The caller has been given `id`, so it must stay valid. */
  isAnnounced: boolean;
  /** Set for a row of a batch, which has already noted `id`. */
  row?: { batchId: string; values: Record<string, unknown> };
}

export interface Payment {
  partnerKey?: string;
  /** Counts the price as spent. */
  pay(): Promise<void>;
}

/** All of the jobs or none: those already queued are taken back if a later one is refused. */
export async function queuePlan(
  plan: RunPlan,
  launch: Launch,
  context: Context,
  payment?: Payment,
): Promise<Accepted[]> {
  const folder = await chooseOutputFolder(context);
  let isStale = await plan.inputs.send();
  let ids: string[] | undefined;
  while (!ids) {
    if (isStale) await replan(plan, context);
    ids = record(plan, launch, folder, context);
    isStale = true;
  }

  const order = sendingOrder(plan.jobs);
  ids = order.map((index) => ids?.[index] as string);
  const accepted: Accepted[] = [];
  try {
    await payment?.pay();
    for (const [index, id] of ids.entries()) {
      stopIfCancelled(id, launch, context);
      accepted.push(
        await submitRun(id, plan.jobs[order[index] as number] as PlannedJob, plan, launch, context, payment),
      );
    }
    stopIfCancelled(ids.at(-1) as string, launch, context);
    return accepted;
  } catch (error) {
    const unsent = ids.slice(accepted.length + Number(error instanceof Unconfirmed));
    withdraw(plan, unsent, unsent.length === ids.length, context);
    if (accepted.length === 0) throw error;
    const queued = accepted.map(({ id }) => id);
    const fate = await stopJobs(queued, context).then(
      () => "Those before it are cancelled, unless they had ended",
      () => "Those before it could not be cancelled",
    );
    const message = `Run ${queued.length + 1} of the sweep: ${messageOf(error)}\n${fate}: ${listSome(queued, 5)}`;
    throw plan.grid ? new Refusal(failureCodeOf(error), message) : error;
  }
}

async function replan(plan: RunPlan, context: Context): Promise<void> {
  Object.assign(plan, await plan.again());
  refuseProblems(plan, context);
}

/** Gives the runs' ids; or undefined if another run has taken the plan's counted seeds since it was made. */
function record(plan: RunPlan, launch: Launch, folder: string | undefined, context: Context): string[] | undefined {
  const { opened, grid, jobs, request, destination } = plan;
  const ledger = new Ledger(context);
  const server = context.comfy.server.key;
  const shared = { state: "sending", server, caller: callerOf(context), ref: opened.ref, folder } as const;
  return ledger.database.transaction(() => {
    const { counters } = jobs[0];
    if (plan.counters && !isDeepStrictEqual(counters, plan.counters)) {
      if (!isDeepStrictEqual(ledger.seedCounters(server, opened.ref), plan.counters)) return undefined;
      ledger.setSeedCounters(server, opened.ref, counters);
    }
    if (launch.isAnnounced) {
      stopIfCancelled(launch.id, launch, context);
      ledger.remove(launch.id);
    }
    if (grid) ledger.putGroup({ id: launch.id, kind: "sweep", details: { columns: grid.columns } });
    return jobs.map((job, index) => {
      const { prompt, document, seeds, values } = job;
      const name = destination?.names[index];
      const saveAs = destination &&
        folder && { folder: destination.folder ?? join(folder, launch.id), name: name && withSeed(name, job) };
      const id = grid ? crypto.randomUUID() : launch.id;
      const asked = {
        values: request.overrides,
        varied: grid ? values : launch.row?.values,
        seeds,
        ...(saveAs && { saveAs }),
      };
      const run = { ...shared, id, groupId: grid ? launch.id : launch.row?.batchId, request: asked };
      ledger.add(run, { prompt, workflow: document }, job.secrets);
      return id;
    });
  });
}

async function submitRun(
  id: string,
  job: PlannedJob,
  { opened, grid, catalogue }: RunPlan,
  launch: Launch,
  context: Context,
  payment?: Payment,
): Promise<Accepted> {
  const { prompt, fromPage } = job;
  const ledger = new Ledger(context);
  const submission = {
    id,
    ...withoutIdleSecrets(job, catalogue, context),
    partnerKey: payment?.partnerKey,
    isCore: Object.values(prompt).every(({ class_type }) => !nodePackFolderOf(catalogue.get(class_type))),
    wantsPreviews: Boolean(context.page) && !grid && !launch.row,
  };
  try {
    const accepted: Queued = await (opened.queue?.({ ...submission, fromPage }) ?? submit(context.comfy, submission));
    // Some servers choose the id themselves. Theirs is the one that their own pages show, so we go by it.
    const run = { id: (launch.isAnnounced || launch.row) && !grid ? id : accepted.id, jobId: accepted.id };
    if (accepted.skipped.length > 0) ledger.noteFindings(id, [skippedOutputs(accepted.skipped)]);
    ledger.markQueued(id, run.jobId, run.id);
    if (takeDrawn(job, accepted.drawn)) ledger.correct(run.id, job.seeds, prompt, job.secrets);
    if (!grid) launch.id = run.id;
    watcherOf(context).watch(run, { isNew: true });
    return accepted;
  } catch (error) {
    if (error instanceof Unconfirmed) {
      ledger.markQueued(id);
      watcherOf(context).watch({ id, jobId: id });
    }
    throw error;
  }
}

function stopIfCancelled(id: string, launch: Launch, context: Context): void {
  if (!context.hasLeft?.()) context.signal.throwIfAborted();
  if (launch.isAnnounced && new Ledger(context).get(id)?.isCancelling) {
    throw new Refusal("cancelled", "It was cancelled.");
  }
}

/** If nothing at all was sent, it is as if the call had not been made. */
function withdraw(plan: RunPlan, ids: string[], isAll: boolean, context: Context): void {
  const ledger = new Ledger(context);
  const place = [context.comfy.server.key, plan.opened.ref] as const;
  ledger.database.transaction(() => {
    for (const id of ids) {
      if (isAll) ledger.remove(id);
      else ledger.end(id, "cancelled");
    }
    if (isAll && plan.counters && isDeepStrictEqual(ledger.seedCounters(...place), plan.jobs[0].counters)) {
      ledger.setSeedCounters(...place, plan.counters);
    }
  });
}
