// How a batch stands, and what one would do.
import { basename, isAbsolute, relative } from "node:path";
import * as z from "zod";
import { formatSeconds, lines, listSome, quote } from "../../base/text.ts";
import type { Stage } from "../../features/batches/record.ts";
import type { Report } from "../../features/batches/report.ts";
import type { PassedOver, WhyPassedOver } from "../../features/batches/sources/item.ts";
import type { DryBatch, StartedBatch } from "../../features/batches/start.ts";
import { listProblems } from "../../features/runs/check.ts";
import type { Reply } from "../../services/context.ts";
import { costSchema, describeCost } from "./cost.ts";

const counts = { total: z.number(), done: z.number(), failed: z.number(), left: z.number() };
const common = {
  ...counts,
  workflow_ref: z.string(),
  output_dir: z.string().optional(),
  seconds_left: z.number().optional(),
  passed_over: z.record(z.string(), z.object({ count: z.number(), first: z.string() })).optional(),
};

export const batchData = z.object({
  prompt_id: z.string().startsWith("batch-"),
  status: z.enum(["preparing", "running", "succeeded", "incomplete", "failed", "cancelled", "needs_consent"]),
  ...common,
  results: z.string().optional(),
  first_files: z.array(z.string()),
  reason: z.string().optional(),
  failures: z.array(z.object({ count: z.number(), where: z.string(), error: z.string() })),
});

export const dryBatchData = z.object({
  status: z.literal("dry_run"),
  ...common,
  checked: z.number(),
  cost: costSchema,
  problems: z.array(z.object({ code: z.string(), message: z.string() })),
  first: z.array(z.object({ name: z.string(), values: z.record(z.string(), z.unknown()) })),
});

type Status = z.infer<typeof batchData>["status"];

const GO_ON = "Repeat the call to go on.";
const WAIT = "It goes on by itself; comfyui_wait_for_workflow follows it.";

const STAGES: Record<Stage | "cut_off", { status: Status; head: string; next?: string }> = {
  checking: { status: "preparing", head: "Checking the rows", next: WAIT },
  running: { status: "running", head: "Running", next: WAIT },
  finished: { status: "succeeded", head: "Finished" },
  stopped: { status: "cancelled", head: "Stopped", next: GO_ON },
  halted: { status: "failed", head: "Gave up", next: GO_ON },
  cut_off: { status: "failed", head: "Cut off when its process ended", next: GO_ON },
  refused: { status: "failed", head: "Refused" },
  needs_consent: {
    status: "needs_consent",
    head: "Not started",
    next: "It may cost money. Repeat the call for its plan.",
  },
};

const PASSED_OVER: Record<WhyPassedOver, string> = {
  hidden: "hidden",
  not_media: "not media that it takes",
  folder: "in folders",
  result: "made by this batch",
  title: "above the header",
  sheet: "on other sheets",
};

function describePassedOver(passedOver: PassedOver): string | false {
  const parts = Object.entries(passedOver).map(
    ([why, { count, first }]) =>
      `${count} ${PASSED_OVER[why as WhyPassedOver]} (${quote(first, 30)}${count > 1 ? ", …" : ""})`,
  );
  return parts.length > 0 && `Passed over: ${parts.join(", ")}.`;
}

const NAMED_FILES = 4;

export function describeBatch({ batch, isUnderWay, counts, failures, skipped, files, sheet }: Report): Reply {
  const { id, stage, folder, reason, kept, table, secondsEach, notes = [] } = batch;
  const { total, done, failed, left } = counts;
  const isOpen = stage === "checking" || stage === "running";
  const { head, next, ...words } = STAGES[isOpen && !isUnderWay ? "cut_off" : stage];
  const flaw = failed > 0 ? "failed" : skipped && "incomplete";
  const status = words.status === "succeeded" && flaw ? flaw : words.status;
  const seconds = isOpen && isUnderWay && secondsEach ? Math.ceil(secondsEach * left) : undefined;
  const figures = [
    `${done} of ${total} done${kept ? ` (${kept} of them before)` : ""}`,
    failed && `${failed} failed`,
    left && `${left} to go`,
    seconds && `about ${formatSeconds(seconds)} left`,
  ];
  const named = files.slice(0, NAMED_FILES);
  const names = named.map((file) => quote(folder && isAbsolute(file) ? relative(folder, file) : file, 120));
  const others = failed - failures.reduce((sum, { count }) => sum + count, 0);
  return {
    text: lines(
      `${head}: ${figures.filter(Boolean).join(", ")}. prompt_id ${id}`,
      reason,
      ...failures.map(
        ({ count, where, error }) => `- ${count} failed, first ${quote(where, 40)}: ${quote(error, 200)}`,
      ),
      others && `- ${others} failed otherwise`,
      skipped && `Incomplete, as ComfyUI skipped part of ${skipped.count}: ${quote(skipped.error, 200)}`,
      folder && (done || table) && `Saved in ${folder}${table ? `; ${basename(table.path)} lists each row` : ""}`,
      names.length && `Files: ${names.join(", ")}${Math.max(files.length, done) > NAMED_FILES ? ", …" : ""}`,
      next ?? (failed && stage === "finished" && "Repeat the call to try those again."),
      listSome(notes, 3, "\n"),
    ),
    data: {
      ...{ prompt_id: id, status, ...counts, workflow_ref: batch.ref, output_dir: folder, seconds_left: seconds },
      ...{ results: table?.path, first_files: named, reason, failures },
    },
    images: sheet ? [sheet] : [],
    isError: ["failed", "incomplete", "cancelled", "needs_consent"].includes(status),
  };
}

/** `given` is the `workflow_ref` of the call. */
export function describeStartedBatch({ report, passedOver }: StartedBatch, given = ""): Reply {
  const reply = describeBatch(report);
  const { ref } = report.batch;
  const chosen = !(given && ref.endsWith(given.trim())) && `Workflow: ${ref}`;
  return {
    ...reply,
    text: lines(reply.text, chosen, describePassedOver(passedOver)),
    data: { ...reply.data, passed_over: passedOver },
  };
}

export function describeDryBatch({ ref, folder, counts, checked, first, passedOver }: DryBatch): Reply {
  const { total, done, left } = counts;
  const { cost, problems, secondsEach, isComplete } = checked;
  const seconds = secondsEach === undefined ? undefined : Math.ceil(secondsEach * left);
  const valuesOf = (values: object): string[] =>
    Object.entries(values).map(([key, value]) => `${key}=${quote(value, 80)}`);
  return {
    text: lines(
      `Dry run; nothing was queued. ${left} runs of ${quote(ref, 200)}${done ? `; ${done} of ${total} are done already` : ""}.`,
      `Cost${isComplete ? "" : ` of the first ${checked.count}, as far as it was checked`}: ${describeCost(cost)}.`,
      left &&
        `Would take: ${seconds === undefined ? "unknown, as nothing like it has run here" : `about ${formatSeconds(seconds)}`}.`,
      folder && `Would save in ${folder}`,
      ...first.map(({ name, values }) => `- ${quote(name)}: ${listSome(valuesOf(values), 8, " ")}`),
      describePassedOver(passedOver),
      listSome(checked.notes, 3, "\n"),
      problems.length && `A run would be refused:\n${listProblems(problems, 4)}`,
    ),
    data: {
      ...{ status: "dry_run", ...counts, workflow_ref: ref, output_dir: folder, seconds_left: seconds },
      ...{ passed_over: passedOver, checked: checked.count, cost, problems, first },
    },
  };
}
