// One call from a reference and overrides to finished jobs: check all, ask, upload, queue, wait.

import { explain, messageOf, Refusal } from "../../base/errors.ts";
import { lines, listSome, quote } from "../../base/text.ts";
import { type Accepted, submit } from "../../services/comfy/submit.ts";
import type { Context, Reply } from "../../services/context.ts";
import { consentToPay, partnerKeyOf } from "../cost/consent.ts";
import { type Cost, costOf, describeCost } from "../cost/index.ts";
import { describeDryRun } from "./dry-run.ts";
import {
  describeChoice,
  describeValues,
  listProblems,
  type PlanRequest,
  planRun,
  problemsOf,
  type RunPlan,
} from "./plan.ts";
import { awaitResult, unfinished, type WaitOptions, waitOptionsOf } from "./report.ts";
import { newSweepId, saveSweep } from "./sweep/record.ts";
import { awaitSweep } from "./sweep/report.ts";

export interface RunRequest extends PlanRequest {
  dry_run?: boolean;
  confirm?: string;
  await?: boolean;
  timeout?: number;
  max_images?: number;
}

function refuseFaults(plan: RunPlan): void {
  const problems = problemsOf(plan);
  if (problems.length)
    throw new Refusal("uncoded", lines("Nothing was queued.", describeChoice(plan), listProblems(problems)));
}

/** Gives the step that counts the money as spent. */
function askToPay(
  plan: RunPlan,
  cost: Cost,
  confirm: string | undefined,
  context: Context,
): Promise<() => Promise<void>> {
  const { opened, jobs, request, inputs } = plan;
  const what = `${jobs.length === 1 ? "1 run" : `${jobs.length} runs`} of ${quote(opened.ref, 200)}`;
  const uploads = Array.from(inputs.files, ({ name, content }) => [name, content.size]);
  const subject = [opened.file, opened.ran, request.overrides, request.sweep, uploads];
  return consentToPay({ what, cost, subject, isInPage: Boolean(opened.queue) }, confirm, context);
}

/** All of the jobs or none: those already queued are taken back if a later one is refused. */
async function queueAll(
  { opened, jobs }: RunPlan,
  partnerKey: string | undefined,
  context: Context,
): Promise<Accepted[]> {
  const accepted: Accepted[] = [];
  try {
    for (const { prompt, document: workflow, fromPage } of jobs) {
      context.signal.throwIfAborted();
      const submission = { prompt, workflow, partnerKey };
      accepted.push(await (opened.queue?.({ ...submission, fromPage }) ?? submit(context.comfy, submission)));
    }
    return accepted;
  } catch (error) {
    if (accepted.length === 0) throw error;
    const ids = accepted.map(({ id }) => id);
    const fate = await context.comfy.jobs.cancel(ids).then(
      () => "Those before it are cancelled, unless they had ended",
      () => "Those before it could not be cancelled",
    );
    throw new Refusal(
      "uncoded",
      `Run ${ids.length + 1} of the sweep: ${messageOf(error)}\n${fate}: ${listSome(ids, 5)}`,
    );
  }
}

async function idFor({ grid, jobs }: RunPlan, accepted: Accepted[], context: Context): Promise<string> {
  if (!grid) return accepted[0]?.id as string;
  const id = newSweepId();
  const cells = accepted.map((job, index) => ({ prompt_id: job.id, values: jobs[index]?.values ?? {} }));
  await saveSweep({ id, columns: grid.columns, cells }, context);
  return id;
}

/** Whatever goes wrong from here on, the caller must learn the id of what is now running. */
function resultOf(id: string, plan: RunPlan, wait: WaitOptions, context: Context): Promise<Reply> {
  return (plan.grid ? awaitSweep : awaitResult)(id, { ...wait, isNew: true }, context).catch((error: unknown) =>
    unfinished(id, "queued", `is queued, but following it failed: ${explain(error)}`),
  );
}

export async function runWorkflow(request: RunRequest, context: Context): Promise<Reply> {
  let wait = waitOptionsOf(request);
  const plan = await planRun(request, context);
  // A dry run can show a workflow that lacks a model, but not one whose overrides did not take.
  if (!request.dry_run || problemsOf(plan).some(({ node }) => node === undefined)) refuseFaults(plan);
  const cost = await costOf(
    plan.jobs.map((job) => job.prompt),
    plan.catalogue,
  );
  if (request.dry_run) return describeDryRun(plan, cost);

  const charge = cost.runtime === "local" ? undefined : await askToPay(plan, cost, request.confirm, context);
  if (charge) wait = waitOptionsOf(request);
  if (await plan.inputs.send()) {
    plan.jobs = await plan.again();
    refuseFaults(plan);
  }
  await charge?.();
  const accepted = await queueAll(plan, cost.usesApiNodes ? partnerKeyOf(context) : undefined, context);
  const id = await idFor(plan, accepted, context);

  const queued = plan.grid ? `is queued, as ${accepted.length} runs.` : "is queued.";
  const result = request.await === false ? unfinished(id, "queued", queued) : await resultOf(id, plan, wait, context);
  const skipped = [...new Set(accepted.flatMap((job) => job.skipped))];
  const { applied, seeds } = plan.jobs[0];
  return {
    ...result,
    text: lines(
      result.text,
      describeChoice(plan),
      describeValues(plan),
      charge && `Cost: ${describeCost(cost)}.`,
      skipped.length && `Skipped by ComfyUI:\n${listSome(skipped, 8, "\n")}`,
    ),
    data: { ...result.data, workflow_ref: plan.opened.ref, ...(!plan.grid && { applied, seeds }), skipped },
  };
}
