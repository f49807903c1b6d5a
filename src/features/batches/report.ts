// Waiting for a batch, stopping it, and how it stands. Any process can do each.
import { Refusal } from "../../base/errors.ts";
import type { Context, Picture } from "../../services/context.ts";
import { type Failure, isBatchId, type RowList } from "../../services/store/batches.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Run } from "../../services/store/run.ts";
import { tasksUnderWay } from "../../services/work/records.ts";
import { followTask, idIfRunning, stopTask } from "../../services/work/task.ts";
import { callerOf } from "../runs/find.ts";
import { msUntil, type WaitOptions } from "../runs/follow.ts";
import { stopJobs } from "../runs/interrupt.ts";
import { pathOnServer } from "../runs/past.ts";
import { sheetOf } from "../runs/previews.ts";
import { cellsOf } from "../runs/sweep/sheet.ts";
import { type Batch, findBatch, loadBatch, rowsOf } from "./record.ts";

/** The tool that follows a batch's task, whose title is the batch's id. */
export const BATCH_TOOL = "wait_for_workflow";
const LISTED_CAUSES = 3;
const SHEET_ROWS = 16;

export interface Report {
  batch: Batch;
  /** False with the stage `checking` or `running` means that its process was killed. */
  isUnderWay: boolean;
  counts: ReturnType<RowList["counts"]>;
  failures: Failure[];
  /** Rows that have their files, though ComfyUI left out an output or part of a LoRA. */
  skipped?: Failure;
  /** Of the first rows that are done: the path of each copy, or else its name on the server. */
  files: string[];
  sheet?: Picture;
}

const taskOf = (id: string, context: Context): Promise<string | undefined> => idIfRunning(BATCH_TOOL, id, context);

export const isUnderWay = async (id: string, context: Context): Promise<boolean> => Boolean(await taskOf(id, context));

/** A sheet that cannot be drawn fails nothing. */
async function sheetFor(runs: Run[], wait: WaitOptions, context: Context): Promise<Picture | undefined> {
  const labels = runs.map(({ request, id }) => [request.saveAs?.name ?? id.slice(0, 8)]);
  const cells = await cellsOf(runs, labels, wait, context);
  return cells.some(({ image }) => image) ? sheetOf(cells).catch(() => undefined) : undefined;
}

export async function reportOn(id: string, wait: WaitOptions, context: Context): Promise<Report> {
  const isRunning = await isUnderWay(id, context);
  const batch = loadBatch(id, context);
  const list = rowsOf(batch, context);
  const ledger = new Ledger(context);
  const first = list.first("done", SHEET_ROWS).flatMap(({ run = "" }) => ledger.get(run) ?? []);
  const saved = first.flatMap(({ files }) => files.filter(({ type, path }) => path || type !== "temp"));
  return {
    batch,
    isUnderWay: isRunning,
    counts: list.counts(),
    failures: list.failures("failed", LISTED_CAUSES),
    skipped: list.failures("done", 1)[0],
    files: saved.map((file) => file.path ?? pathOnServer(file)),
    sheet: wait.maxImages > 0 ? await sheetFor(first, wait, context) : undefined,
  };
}

/** With `isOwn`, taking the call back stops the batch, as it does a run. A client that quits does not. */
export async function followBatch(
  id: string,
  wait: WaitOptions,
  context: Context,
  { isOwn = false } = {},
): Promise<Report> {
  context.hasRead?.();
  context.page?.started(id);
  const task = await taskOf(id, context);
  let isWaiting = isOwn;
  const takeBack = (): unknown => isWaiting && stopBatch(id, { ...context, signal: new AbortController().signal });
  // A command that closes in mid-wait was given Ctrl-C.
  if (context.oneShot) context.onClose(takeBack);
  // Work in a command's own process would end with it.
  const seconds = context.oneShot && !context.detachesWork ? Infinity : msUntil(wait.deadline) / 1000;
  try {
    if (task) await followTask(task, context, seconds);
  } catch (error) {
    if (context.signal.aborted && !context.hasLeft?.()) await takeBack();
    // The report tells of a worker that was killed.
    if (context.signal.aborted || !(error instanceof Refusal)) throw error;
  } finally {
    isWaiting = false;
  }
  return reportOn(id, wait, context);
}

export async function stopBatch(id: string, context: Context): Promise<void> {
  const batch = loadBatch(id, context);
  const task = await taskOf(id, context);
  if (task) return void (await stopTask(task, context));
  // A worker that was killed leaves its last jobs in the queue.
  const ledger = new Ledger(context);
  const sent = rowsOf(batch, context).first("sent", -1);
  const open = sent.flatMap(({ run = "" }) => ledger.get(run) ?? []).filter(({ isOpen }) => isOpen);
  if (open.length === 0 || batch.server !== context.comfy.server.key)
    throw new Refusal("conflict", `Nothing was stopped: ${id} is not running.`);
  await stopJobs(
    open.map(({ jobId }) => jobId),
    context,
  );
}

/** This caller's, on this server. */
export async function batchesUnderWay(context: Context): Promise<string[]> {
  const ids = (await tasksUnderWay(context.state).catch(() => [])).map(({ title }) => title).filter(isBatchId);
  return ids.filter((id) => {
    const batch = findBatch(id, context);
    return batch?.caller === callerOf(context) && batch.server === context.comfy.server.key;
  });
}
