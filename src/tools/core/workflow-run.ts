import * as z from "zod";
import { lines, listSome } from "../../base/text.ts";
import { chosenWorkflow } from "../../features/runs/plan.ts";
import { dryRun, runWorkflow, type Started } from "../../features/runs/run.ts";
import { afterConsent, wordPlan } from "../../services/consent/proposal.ts";
import { type Reply, secondsLeft } from "../../services/context.ts";
import {
  confirm,
  jsonArguments,
  map,
  overrideArguments,
  overridesOf,
  waitArguments,
  workflowRef,
} from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { batchData, describeDryBatch, describeStartedBatch, dryBatchData } from "../wording/batches.ts";
import { describeCost, describePaidPlan } from "../wording/cost.ts";
import { describeDryRun, dryRunData } from "../wording/dry-run.ts";
import { describeSkipped } from "../wording/findings.ts";
import { withMask } from "../wording/masks.ts";
import { describeValues, valuesShape } from "../wording/run-values.ts";
import { describeResult, resultData, toWaitFor } from "../wording/runs.ts";

export default defineTool({
  description:
    "Run a workflow with overrides, wait, save its outputs and show them. Checks everything first and queues nothing on a fault. An override replaces the whole value. Keys: positive_prompt, negative_prompt, seed, steps, cfg, denoise, sampler_name, scheduler, batch_size, width, height, megapixels, aspect_ratio, checkpoint, loras (['name:0.8']), image, image2, last_frame, mask (file or {box:[x,y,w,h]}), video, audio, or <node>.<input>. Media take a path, a server file name or run:<prompt_id>, and upload by themselves. Paid nodes need the user's consent.",
  effect: "adds",
  input: {
    workflow_ref: workflowRef
      .optional()
      .describe(
        "server:<saved name>, template:…, pack:…, auto:text-to-image, auto:inpaint, auto:outpaint (left, right, top, bottom), canvas:, run:<prompt_id> (keeps its seed), or a JSON or media file",
      ),
    ...overrideArguments,
    sweep: map.optional().describe('Every combination, on one labelled sheet: {"seed":[1,2,3],"cfg":[4,7]}'),
    each: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe("Batch: a folder, glob, CSV, XLSX, JSONL or txt. Repeat to resume"),
    rows: z.array(map).optional().describe("Batch rows. Columns: override keys, name, or {{column}} in overrides"),
    output_dir: z.string().trim().optional(),
    output_name: z.string().trim().optional().describe("Like {{name}}_{{seed}}"),
    dry_run: z.boolean().optional().describe("Only show what would be sent, and its price"),
    confirm,
    trust_packs: z.boolean().optional(),
    await: z.boolean().optional().describe("Default true"),
    ...waitArguments,
    ...jsonArguments,
  },
  output: z.union([
    batchData,
    dryBatchData,
    resultData.extend({ workflow_ref: z.string().optional(), ...valuesShape, skipped: z.array(z.string()).optional() }),
    dryRunData,
  ]),
  async run(args, context) {
    const timeout = context.waitedSeconds ? secondsLeft(context, args.timeout) : args.timeout;
    const request = { ...args, timeout, overrides: overridesOf(args) };
    if (args.each || args.rows) {
      const { dryBatch, runBatch } = await import("../../features/batches/start.ts");
      if (args.dry_run) return describeDryBatch(await dryBatch(request, context));
      const started = wordPlan(await runBatch(request, context), describePaidPlan);
      return afterConsent(started, (batch) => describeStartedBatch(batch, args.workflow_ref));
    }
    if (args.dry_run) {
      const dry = await dryRun(request, context);
      return withMask(describeDryRun(dry), dry.plan, args.max_images);
    }
    return afterConsent(wordPlan(await runWorkflow(request, context), describePaidPlan), (started) =>
      withMask(describeStarted(started), started.queued?.plan, args.max_images),
    );
  },
});

function describeStarted({ id, queued, result }: Started): Reply {
  const count = queued?.plan.grid ? `, as ${queued.jobIds.length} runs` : "";
  const reply = result ? describeResult(result) : toWaitFor(id, "queued", `is queued${count}.`);
  if (!queued) return reply;
  const { plan, cost, skipped } = queued;
  // A result names what was skipped itself.
  const hasEnded = result && result.kind !== "unfinished";
  const { applied, seeds } = plan.jobs[0];
  return {
    ...reply,
    text: lines(
      reply.text,
      chosenWorkflow(plan),
      describeValues(plan),
      cost.runtime !== "local" && `Cost: ${describeCost(cost)}.`,
      skipped.length && !hasEnded && describeSkipped(listSome(skipped, 8, "\n")),
    ),
    data: { ...reply.data, workflow_ref: plan.opened.ref, ...(!plan.grid && { applied, seeds }), skipped },
  };
}
