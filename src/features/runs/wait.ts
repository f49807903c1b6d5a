// What became of a run or a sweep, once it has ended or the caller's time is up.

import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import type { Context } from "../../services/context.ts";
import { onServerOf } from "../../services/servers.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { hasEnded, type Run } from "../../services/store/run.ts";
import { type CollectOptions, collect } from "./collect.ts";
import { findRun } from "./find.ts";
import { follow, msUntil, type Standing, type WaitOptions } from "./follow.ts";
import { Origins } from "./origin.ts";
import { type Previews, previewsOf } from "./previews.ts";
import { isSweepId, loadSweep } from "./sweep/record.ts";
import { drawSheet, type Sheet } from "./sweep/sheet.ts";
import { type Timing, timingOf } from "./timing.ts";
import { watcherOf } from "./watcher.ts";

/** Downloads may run this far past the wait before the reply goes without them. */
const SAVE_GRACE_MS = 3000;
const SECOND_OPINION_MS = 2000;
/** A run that took this long says unasked where its time went. */
const SLOW_SECONDS = 30;

export interface Unfinished {
  kind: "unfinished";
  id: string;
  standing: Standing;
  /** Which of a sweep's runs `standing` is about. */
  place?: { number: number; of: number };
}

export type Result =
  | Unfinished
  | { kind: "run"; run: Run; previews: Previews; timing?: Timing }
  | { kind: "sweep"; id: string; runs: Run[]; sheet: Sheet }
  | { kind: "unknown"; id: string };

export async function waitFor(id: string, wait: WaitOptions, context: Context): Promise<Result> {
  const ledger = new Ledger(context);
  // A sweep that is still being prepared has a run's record, which then gives way to its own.
  const found = isSweepId(id) ? ledger.get(id) : await findRun(id, context);
  if (!found) return isSweepId(id) ? waitForSweep(id, wait, context) : { kind: "unknown", id };
  const run = await settle(found, wait.deadline, context);
  if (!run) return waitFor(id, wait, context);
  if ("status" in run) return unfinished({ id: found.id, standing: run }, context);
  if (run.outcome.refusal) throw new Refusal(run.outcome.refusal.code, run.outcome.refusal.message);
  const timing = (run.outcome.seconds ?? 0) >= SLOW_SECONDS ? timingOf(run, context) : undefined;
  return { kind: "run", run, timing, previews: await previewsOf(run.files, wait.maxImages, context) };
}

async function waitForSweep(id: string, wait: WaitOptions, context: Context): Promise<Result> {
  const sweep = await loadSweep(id, context);
  const origins = new Origins(context);
  const of = sweep.runs.length;
  const runs: Run[] = [];
  for (const run of sweep.runs) if (run.isOpen && isOnThisServer(run, context)) watcherOf(context).watch(run);
  for (const [index, { id: runId }] of sweep.runs.entries()) {
    const progress: Context["progress"] = ({ message, fraction = 0 }) =>
      context.progress({ message: `run ${index + 1} of ${of}: ${message}`, fraction: (index + fraction) / of });
    const recorded = new Ledger(context).get(runId);
    const run = recorded && (await settle(recorded, wait.deadline, { ...context, progress }, { origins }));
    if (run && "status" in run) return unfinished({ id, standing: run, place: { number: index + 1, of } }, context);
    if (run) runs.push(run);
  }
  return { kind: "sweep", id, runs, sheet: await drawSheet({ ...sweep, runs }, wait, context) };
}

/** The caller may now go away, so a collector is in place before it is told. */
export async function unfinished(facts: Omit<Unfinished, "kind">, context: Context): Promise<Unfinished> {
  await watcherOf(context).backUp();
  return { kind: "unfinished", ...facts };
}

const isOnThisServer = (run: Run, { comfy }: Context): boolean => run.server === comfy.server.key;

/** The run with its files as they are now, or where it stands. Undefined if its record has been replaced. */
export async function settle(
  found: Run,
  deadline: number,
  caller: Context,
  options: CollectOptions = {},
): Promise<Run | Standing | undefined> {
  const context = onServerOf(found.server, caller);
  const ledger = new Ledger(context);
  if (!hasEnded(found) && !isOnThisServer(found, context)) {
    throw new Refusal(
      "conflict",
      `${found.id} was sent to ${found.server}. Set COMFYUI_SERVER_URL to that, or name it with configure --server, to follow it.`,
    );
  }
  const isReopened = !found.isOpen && (!hasEnded(found) || (await hasTurnedUp(found, context)));
  if (isReopened) ledger.markQueued(found.id, found.jobId);
  const isFollowed = (isReopened || found.isOpen) && isOnThisServer(found, context);
  const run = isFollowed ? await follow({ ...found, isOpen: true }, deadline, context) : found;
  if (!run || "status" in run) return run;
  // What the watcher has just saved needs no second look.
  if (isFollowed && run.folder) return run;

  const time = context.oneShot ? Infinity : Math.max(0, msUntil(deadline)) + SAVE_GRACE_MS;
  try {
    const files = await within(
      time,
      collect(run, context, { ...options, isFresh: isFollowed && context.comfy.tracker.knows(run.jobId) }),
    );
    return files ? { ...run, files } : { status: "saving" };
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    return { status: "unreachable", reason: error.message, hasGivenUp: false };
  }
}

/** A job that was sent just as its process was killed can arrive after it has been taken for lost. */
async function hasTurnedUp(run: Run, context: Context): Promise<boolean> {
  if (run.state !== "lost" || run.files.length > 0 || !isOnThisServer(run, context)) return false;
  return Boolean(await within(SECOND_OPINION_MS, context.comfy.jobs.get(run.jobId)).catch(() => undefined));
}
