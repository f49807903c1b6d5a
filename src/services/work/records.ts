// The record of each task in the state folder, through which any process follows or cancels it.
import { codeOf, type FailureCode } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { isAtWork } from "../../base/process.ts";
import type { Progress, Reply } from "../context.ts";
import type { State } from "../store/state.ts";

export const TASKS = "tasks";
/** A record here asks the task of the same id to stop. */
export const CANCELS = "task-cancels";
/** A record here says that a second call has waited for the task of the same id. */
export const JOINS = "task-joins";

const KEPT_MS = 7 * 86_400_000;

export type Ending =
  { state: "done"; facts: unknown } | { state: "cancelled" } | { state: "failed"; code: FailureCode; error: string };

export interface TaskRecord {
  id: string;
  /** Absent from the records of release 0.1.0, which hold a `reply` in place of an `ending`. */
  kind?: string;
  /** The key of the server that it works on. Absent where there was only one. */
  server?: string;
  tool: string;
  idArgument?: string;
  title: string;
  ifCancelled?: string;
  pid: number;
  /** When its process last wrote it. */
  beat: number;
  /** Only on a task that plans: when the call that started it stops waiting. */
  callEnds?: number;
  progress?: Progress;
  ending?: Ending;
  reply?: Reply;
}

/** A record that is empty or damaged, as after a power cut, counts as absent. */
export async function readTask(state: State, id: string): Promise<TaskRecord | undefined> {
  const record = await state.read(TASKS, id).catch((error: unknown) => {
    if (/^E[A-Z]+$/.test(codeOf(error) ?? "")) throw error;
  });
  const isWhole = isObject(record) && record.id === id && typeof record.beat === "number";
  return isWhole ? (record as unknown as TaskRecord) : undefined;
}

export function isRunning(record: TaskRecord | undefined): boolean {
  return record !== undefined && !record.ending && !record.reply && isAtWork(record.pid, record.beat);
}

/** The tasks under way, in any process. */
export async function tasksUnderWay(state: State): Promise<TaskRecord[]> {
  const all = await Promise.all((await state.ids(TASKS)).map((id) => readTask(state, id).catch(() => undefined)));
  return all.filter((record) => record !== undefined).filter(isRunning);
}

/** The ids that `given` begins, with or without their `task-`. */
export async function findTasks(state: State, given: string): Promise<string[]> {
  return (await state.ids(TASKS)).filter((id) => id.startsWith(given) || id === `task-${given}`);
}

export async function forgetTask(state: State, id: string): Promise<void> {
  await Promise.all([TASKS, CANCELS, JOINS].map((kind) => state.remove(kind, id)));
}

/** Forgets what is a week old. With `andPlans`, also each finished plan, for when what it was made from may change. */
export async function forgetOldTasks(state: State, andPlans: boolean): Promise<void> {
  for (const id of await state.ids(TASKS)) {
    const record = await readTask(state, id).catch(() => undefined);
    if (!record) continue;
    if (Date.now() - record.beat > KEPT_MS || (andPlans && record.callEnds && record.ending))
      await forgetTask(state, id);
  }
}
