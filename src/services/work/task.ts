// Work that can outlast a call, such as a download. Any process can follow or cancel it by its id.

import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { LIMITS } from "../../base/limits.ts";
import { suffixOf } from "../../base/server-names.ts";
import { quote } from "../../base/text.ts";
import { TOKEN_LIFE_MS } from "../consent/tokens.ts";
import type { Context } from "../context.ts";
import type { TaskKind } from "./kind.ts";
import { CANCELS, forgetOldTasks, isRunning, JOINS, readTask, TASKS, type TaskRecord } from "./records.ts";
import { startWorker } from "./worker.ts";

const POLL_MS = 100;

export interface Task<Input> {
  /** What it works on. Tasks of one tool and server with the same title are the same work, and run once at a time. */
  title: string;
  /** Goes to the worker through a pipe, and is never stored. */
  input: Input;
  /** What cancelling leaves behind. */
  ifCancelled?: string;
}

/** The workers that this process started, by task, so that a wait ends the moment that they do. */
const endings = new Map<string, Promise<unknown>>();

const idOf = (tool: string, title: string, { settings }: Context): string =>
  `task-${sha256(`${tool}${suffixOf(settings.serverName)} ${title}`).slice(0, 8)}`;

/** The id of this very work, if it is under way. */
export async function idIfRunning(tool: string, title: string, context: Context): Promise<string | undefined> {
  const id = idOf(tool, title, context);
  return isRunning(await readTask(context.state, id)) ? id : undefined;
}

/** A plan is good for as long as a token for it would be. */
export const isStalePlan = ({ beat }: TaskRecord): boolean => Date.now() - beat > TOKEN_LIFE_MS;

/** Making this plan again would outlast the call again, and so never reach consent. */
function isSlowPlan(record: TaskRecord | undefined): boolean {
  return record?.ending?.state === "done" && record.beat >= (record.callEnds ?? Infinity) && !isStalePlan(record);
}

/** For a plan that has been shown and needs no consent: the same call, made again, then plans anew. */
export async function stopReusing(record: TaskRecord, { state }: Context): Promise<void> {
  if (!isSlowPlan(record)) return;
  await state.locked(`${TASKS}-${record.id}`, async () => {
    const isSame = (await readTask(state, record.id))?.beat === record.beat;
    if (isSame) await state.write(TASKS, record.id, { ...record, callEnds: undefined });
  });
}

/** Starts the task, unless it is under way already, and follows it as `followTask` does. */
export async function runTask<Input, Facts>(
  kind: TaskKind<Input, Facts>,
  { input, ...about }: Task<Input>,
  context: Context,
  timeout?: number,
): Promise<TaskRecord> {
  const { state } = context;
  const { name, tool, idArgument } = kind;
  const id = idOf(tool, about.title, context);
  // A command waits to the end, unless it is told not to and the work can go on without it.
  const waitsToEnd = context.oneShot && (timeout === undefined || !context.detachesWork);
  const seconds = waitsToEnd ? Infinity : (timeout ?? LIMITS.waitSeconds);
  const callEnds = kind.isPlanning ? Date.now() + Math.min(seconds, LIMITS.waitSeconds) * 1000 : undefined;

  await forgetOldTasks(state, !kind.isPlanning);
  const isStarter = await state.locked(`${TASKS}-${id}`, async () => {
    const earlier = await readTask(state, id);
    if (isRunning(earlier) || isSlowPlan(earlier)) return false;
    await Promise.all([CANCELS, JOINS].map((marks) => state.remove(marks, id)));
    const worker = await startWorker(context);
    const task: TaskRecord = {
      ...about,
      id,
      kind: name,
      server: context.servers.names.length > 1 ? context.comfy.server.key : undefined,
      tool,
      idArgument,
      pid: worker.pid,
      beat: Date.now(),
      callEnds,
    };
    await state.write(TASKS, id, task).catch((error: unknown) => {
      worker.dismiss();
      throw error;
    });
    endings.set(
      id,
      worker.ended.finally(() => endings.delete(id)),
    );
    await worker.give({ kind: name, input, task });
    return true;
  });
  if (!isStarter) return followTask(id, context, seconds);

  // The caller took the request back before learning the id. That stops the work, unless another waits for it.
  async function takeBack(): Promise<void> {
    if (!(await state.read(JOINS, id))) await stopTask(id, { ...context, signal: new AbortController().signal });
  }
  let isWaiting = true;
  // A command that closes in mid-wait was given Ctrl-C.
  if (context.oneShot) context.onClose(() => isWaiting && takeBack());
  try {
    return await watch(id, context, seconds);
  } catch (error) {
    if (context.signal.aborted && !context.hasLeft?.()) await takeBack();
    throw error;
  } finally {
    isWaiting = false;
  }
}

/** The task's record, when it has ended or `timeout` seconds have passed. */
export async function followTask(id: string, context: Context, timeout?: number): Promise<TaskRecord> {
  const { state } = context;
  if (isRunning(await readTask(state, id))) await state.write(JOINS, id, {}).catch(() => {});
  return watch(id, context, timeout);
}

export async function stopTask(id: string, context: Context): Promise<TaskRecord> {
  if (isRunning(await readTask(context.state, id))) await context.state.write(CANCELS, id, {});
  return watch(id, context);
}

async function watch(id: string, context: Context, timeout: number = LIMITS.waitSeconds): Promise<TaskRecord> {
  const deadline = performance.now() + timeout * 1000;
  for (let wasGone = false; ; ) {
    context.signal.throwIfAborted();
    const record = await readTask(context.state, id);
    if (!record) throw new Refusal("not_found", `There is no task ${quote(id)}.`);
    if (record.ending || record.reply) return record;
    if (!isRunning(record)) {
      if (wasGone)
        throw new Refusal(
          "failed",
          `Cut off when its process ended: ${record.title}. Repeat the first call to continue.`,
        );
      // The worker may have written its ending and left since the record was read.
      wasGone = true;
      continue;
    }
    if (performance.now() >= deadline) return record;
    if (record.progress) context.progress(record.progress);
    await within(Math.min(POLL_MS, deadline - performance.now()), endings.get(id) ?? new Promise(() => {}));
  }
}
