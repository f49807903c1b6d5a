// Work that outlasts a call, such as a download. Any process can follow or cancel it, through the state folder.
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, explain, Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { redact } from "../../base/secrets.ts";
import { quote } from "../../base/text.ts";
import type { Context, Progress, Reply } from "../context.ts";

const TASKS = "tasks";
const CANCELS = "task-cancels";
const BEAT_MS = 500;
const POLL_MS = 200;
/** A process id can be used again, so a live one is not proof enough. */
const SILENT_MS = 120_000;
const KEPT_MS = 7 * 86_400_000;

export interface Task {
  /** The tool that follows it, without the prefix. */
  tool: string;
  /** The argument of that tool which takes the id. Default `id`. */
  idArgument?: string;
  /** What it works on. Tasks of one tool with the same title are the same work, and run once at a time. */
  title: string;
  /** What cancelling leaves behind. */
  ifCancelled?: string;
}

interface Entry extends Task {
  id: string;
  pid: number;
  beat: number;
  progress?: Progress;
  reply?: Reply;
}

/** Those of this process, by id, so that a wait ends the moment that they do. */
const endings = new Map<string, Promise<void>>();

const idOf = ({ tool, title }: Task): string => `task-${sha256(`${tool} ${title}`).slice(0, 8)}`;

function isRunning(entry: Entry | undefined): entry is Entry {
  if (!entry || entry.reply || Date.now() - entry.beat > SILENT_MS) return false;
  try {
    return process.kill(entry.pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

async function entries({ state }: Context): Promise<Entry[]> {
  const all = await Promise.all((await state.ids(TASKS)).map((id) => state.read<Entry>(TASKS, id)));
  return all.filter((entry) => entry !== undefined);
}

/** One line for each task under way, in any process. */
export async function runningTasks(context: Context, tool?: string): Promise<string[]> {
  return (await entries(context))
    .filter((entry) => isRunning(entry) && (!tool || entry.tool === tool))
    .map(({ id, title, progress }) => `${id}: ${progress?.message ?? title}`);
}

/** The id of this very work, if it is under way. */
export async function runningId(task: Task, { state }: Context): Promise<string | undefined> {
  return isRunning(await state.read<Entry>(TASKS, idOf(task))) ? idOf(task) : undefined;
}

/**
 * Starts `work`, unless it is under way already, and waits as `waitForTask` does.
 * Its context has a signal and progress of its own, and nobody to ask: get consent first.
 */
export async function startTask(
  task: Task,
  context: Context,
  work: (context: Context) => Promise<Reply>,
  timeout?: number,
): Promise<Reply> {
  const { state } = context;
  const entry: Entry = { ...task, id: idOf(task), pid: process.pid, beat: Date.now() };
  for (const old of await entries(context)) if (entry.beat - old.beat > KEPT_MS) await state.remove(TASKS, old.id);
  const current = await state.update<Entry>(TASKS, entry.id, async (other) => {
    if (isRunning(other)) return other;
    await state.remove(CANCELS, entry.id);
    return entry;
  });
  if (current !== entry) return waitForTask(entry.id, context, timeout);

  const stop = new AbortController();
  const ending = perform(entry, context, work, stop).finally(() => endings.delete(entry.id));
  endings.set(entry.id, ending);
  const cancel = (): Promise<void> => {
    stop.abort();
    return ending;
  };
  context.onClose(cancel);
  return waitForTask(entry.id, context, context.oneShot ? Infinity : timeout).catch(async (error: unknown) => {
    // The call was given up before anyone learnt the id.
    await cancel();
    throw error;
  });
}

async function perform(
  entry: Entry,
  context: Context,
  work: (context: Context) => Promise<Reply>,
  stop: AbortController,
): Promise<void> {
  const { state, settings } = context;
  const save = async (): Promise<void> => {
    const record = parseJson(redact(stringifyJson({ ...entry, beat: Date.now() }), settings));
    // A full disk must not end the work, which reports that better.
    await state.write(TASKS, entry.id, record).catch(() => {});
  };
  const outcome = work({
    ...context,
    signal: stop.signal,
    progress: (progress) => void Object.assign(entry, { progress }),
    approve: async () => "unreachable",
  }).catch((error: unknown): Reply => {
    if (stop.signal.aborted)
      return { text: `Cancelled: ${entry.title}. ${entry.ifCancelled ?? ""}`.trim(), data: { state: "cancelled" } };
    return { text: explain(error), data: { state: "failed", error: explain(error) }, isError: true };
  });
  while (!entry.reply) {
    entry.reply = await within(outcome, BEAT_MS);
    if (await state.remove(CANCELS, entry.id)) stop.abort();
    await save();
  }
}

/** The result if it comes in time. Without a promise, this just sleeps. */
async function within<T>(promise: Promise<T> | undefined, ms: number): Promise<T | undefined> {
  const timer = new AbortController();
  const late = sleep(ms, undefined, { signal: timer.signal }).catch(() => undefined);
  return Promise.race([promise ?? late, late]).finally(() => timer.abort());
}

/** The task's reply or, once `timeout` seconds have passed, how far it has got. */
export async function waitForTask(id: string, context: Context, timeout: number = LIMITS.waitSeconds): Promise<Reply> {
  const deadline = performance.now() + timeout * 1000;
  for (;;) {
    context.signal.throwIfAborted();
    const entry = await context.state.read<Entry>(TASKS, id);
    if (!entry) throw new Refusal("uncoded", `There is no task ${quote(id)}.`);
    const { title, tool, idArgument = "id", progress, reply } = entry;
    if (reply) return { ...reply, data: { id, ...reply.data } };
    if (!isRunning(entry)) {
      throw new Refusal("uncoded", `Cut off when its process ended: ${title}. Repeat the first call to continue.`);
    }
    if (performance.now() >= deadline) {
      return {
        text: `Still running: ${progress?.message ?? title}. To wait, call comfyui_${tool} with ${idArgument}: "${id}".`,
        data: { id, state: "running", ...progress },
      };
    }
    if (progress) context.progress(progress);
    await within(endings.get(id), Math.min(POLL_MS, deadline - performance.now()));
  }
}

export async function cancelTask(id: string, context: Context): Promise<Reply> {
  if (isRunning(await context.state.read<Entry>(TASKS, id))) await context.state.write(CANCELS, id, {});
  return waitForTask(id, context);
}
