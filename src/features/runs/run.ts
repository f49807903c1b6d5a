// One call from a reference and overrides to finished jobs: plan, check, consent, queue (queue.ts), follow.
import { within } from "../../base/async.ts";
import { explain, failureCodeOf, Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { Unconfirmed } from "../../services/comfy/verdict.ts";
import { Proposal, type Proposed } from "../../services/consent/proposal.ts";
import type { Context } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Problem } from "../../workflow/problem.ts";
import { type PaidPlan, type PaidRun, partnerKeyOf, proposeToPay } from "../cost/consent.ts";
import { type Cost, costOf } from "../cost/index.ts";
import { problemsOf, refuseProblems } from "./check.ts";
import { callerOf } from "./find.ts";
import { type WaitOptions, waitOptionsOf } from "./follow.ts";
import { stopJobs } from "./interrupt.ts";
import { type PlanRequest, planRun, type RunPlan } from "./plan.ts";
import { type Launch, type Payment, queuePlan } from "./queue.ts";
import { newSweepId } from "./sweep/record.ts";
import { type Result, unfinished, waitFor } from "./wait.ts";
import { watcherOf } from "./watcher.ts";

/** However short the wait, checking and uploading get this long before the reply goes without their verdict. */
const LEAST_PREPARING_SECONDS = 5;

export interface RunRequest extends PlanRequest {
  await?: boolean;
  timeout?: number;
  max_images?: number;
  trust_packs?: boolean;
}

export interface DryRun {
  plan: RunPlan;
  cost: Cost;
  problems: Problem[];
}

export interface Queued {
  plan: RunPlan;
  cost: Cost;
  jobIds: string[];
  /** Why ComfyUI left out each output that it did. */
  skipped: string[];
}

export interface Started {
  id: string;
  /** Unset while it is still being checked or uploaded. */
  queued?: Queued;
  /** Unset if the caller did not wait. */
  result?: Result;
}

const priceOf = ({ jobs, catalogue }: RunPlan): Promise<Cost> =>
  costOf(
    jobs.map((job) => job.prompt),
    catalogue,
  );

/** A dry run has no id to wait for. The check goes on, so the next call finds the editor started and the answers kept. */
export const stillChecking = (): Refusal =>
  new Refusal("timeout", "The check is not finished: ComfyUI is slow, or its editor is starting. Repeat the call.");

const preparingMs = ({ timeout = LIMITS.waitSeconds - 1 }: RunRequest, { oneShot }: Context): number =>
  oneShot ? Infinity : Math.max(timeout, LEAST_PREPARING_SECONDS) * 1000;

export async function dryRun(request: RunRequest, context: Context): Promise<DryRun> {
  const plan = await within(preparingMs(request, context), planRun(request, context));
  if (!plan) throw stillChecking();
  const problems = problemsOf(plan, context);
  // A dry run can show a workflow that lacks a model, but not one whose overrides did not take.
  if (problems.some(({ node }) => node === undefined)) refuseProblems(plan, context);
  return { plan, cost: await priceOf(plan), problems };
}

export async function runWorkflow(request: RunRequest, caller: Context): Promise<Proposed<Started, PaidPlan>> {
  const launch: Launch = { id: request.sweep ? newSweepId() : crypto.randomUUID(), isAnnounced: false };
  const context: Context = { ...caller, progress: (update) => launch.isAnnounced || caller.progress(update) };

  async function queue(plan: RunPlan, cost: Cost, payment?: Payment): Promise<Queued> {
    const accepted = await queuePlan(plan, launch, context, payment);
    const skipped = [...new Set(accepted.flatMap((job) => job.skipped))];
    return { plan, cost, jobIds: accepted.map(({ id }) => id), skipped };
  }

  async function prepare(): Promise<Proposed<Queued, PaidPlan>> {
    // A first run needs the socket next, so it opens while the workflow is read.
    void context.comfy.socket.connect();
    const plan = await planRun(request, context);
    refuseProblems(plan, context);
    const cost = await priceOf(plan);
    if (cost.runtime === "local") return queue(plan, cost);
    const partnerKey = cost.usesApiNodes ? partnerKeyOf(context) : undefined;
    const uploads = await plan.inputs.hashes();
    const run = { ...paidRunOf(plan, cost, uploads), trustPacks: request.trust_packs };
    return proposeToPay(run, context, async (pay) => {
      if (`${await plan.inputs.hashes()}` !== `${uploads}`)
        throw new Refusal("conflict", "Nothing was queued: an input file has changed since the plan. Run it again.");
      return queue(plan, cost, { pay, partnerKey });
    });
  }

  const wait = waitOptionsOf(request);
  const prepared = await inTime(prepare(), launch, request, context);
  if (!(prepared instanceof Proposal)) return followQueued(prepared, launch, request, wait, context);
  return new Proposal(prepared.terms, async (by) => {
    // The time that the person took to agree is no part of the wait.
    const waitAfter = waitOptionsOf(request);
    const queued = await inTime(prepared.proceed(by), launch, request, context);
    return followQueued(queued, launch, request, waitAfter, context);
  });
}

function paidRunOf({ opened, jobs, request, texts }: RunPlan, cost: Cost, uploads: string[]): PaidRun {
  const subject = [opened.file, opened.ran, request.overrides, request.sweep, texts, uploads];
  return { ref: opened.ref, runs: jobs.length, cost, subject, isInPage: Boolean(opened.queue) };
}

/** Undefined if `work` outlasts the call. It then goes on, and a wait for the launch's id learns how it went. */
async function inTime<T>(
  work: Promise<T>,
  launch: Launch,
  request: RunRequest,
  context: Context,
): Promise<T | undefined> {
  const done = await within(preparingMs(request, context), work);
  if (done) return done;
  const { id } = launch;
  const ref = request.workflow_ref;
  const ledger = new Ledger(context);
  const server = context.comfy.server.key;
  const hold = (): void => ledger.add({ id, state: "preparing", server, caller: callerOf(context), ref, request: {} });
  if (!ledger.group(id)) {
    hold();
    watcherOf(context).watch({ id, jobId: id });
  }
  launch.isAnnounced = true;
  work
    .then((late) => {
      if (late instanceof Proposal) throw new Refusal("needs_consent", "It needs the user's consent. Run it again.");
    })
    .catch((error: unknown) => {
      if (error instanceof Unconfirmed) return;
      const code = failureCodeOf(error);
      hold();
      ledger.end(id, code === "cancelled" ? code : "refused", { refusal: { code, message: explain(error) } });
    })
    // If even that cannot be recorded, the run is reported as lost once this process has ended.
    .catch(() => {});
  return undefined;
}

/** Whatever goes wrong from here on, either the caller learns the id or the jobs are cancelled. */
async function followQueued(
  queued: Queued | undefined,
  { id }: Launch,
  request: RunRequest,
  wait: WaitOptions,
  context: Context,
): Promise<Started> {
  context.hasRead?.();
  context.page?.started(id);
  if (!queued) return { id, result: await unfinished({ id, standing: { status: "preparing" } }, context) };
  if (request.await === false) {
    await watcherOf(context).backUp();
    return { id, queued };
  }
  try {
    return { id, queued, result: await waitFor(id, wait, context) };
  } catch (error) {
    if (context.signal.aborted && !context.hasLeft?.()) {
      await stopJobs(queued.jobIds, context);
      throw error;
    }
    const standing = { status: "unreachable", reason: explain(error), hasGivenUp: false } as const;
    return { id, queued, result: await unfinished({ id, standing }, context) };
  }
}
