// Doing one piece of work, in a worker or in this process.
import { existsSync } from "node:fs";
import { within } from "../../base/async.ts";
import { explain, failureCodeOf } from "../../base/errors.ts";
import { redactValue } from "../../base/secrets.ts";
import type { Context, Progress, Services } from "../context.ts";
import type { WorkKind } from "./kind.ts";
import { CANCELS, type Ending, TASKS, type TaskRecord } from "./records.ts";

/** One record for each piece of work under way. Work stops when its record goes, as when the state folder is deleted. */
export const WORKERS = "workers";
const BEAT_MS = 500;

export interface Order {
  kind: string;
  input: unknown;
  /** The id of its record in `WORKERS`. */
  worker: string;
  /** Absent for work that nobody waits for. */
  task?: TaskRecord;
}

export async function loadKind({ workKinds }: Services, name: string): Promise<WorkKind<unknown>> {
  const load = workKinds[name];
  if (!load) throw new Error(`No kind of work is registered as ${name}`);
  return (await load()).default as WorkKind<unknown>;
}

/** Never rejects: how the work ended goes into the task's record. */
export async function perform(order: Order, services: Services, stop: AbortController): Promise<void> {
  const { state, settings } = services;
  const { task } = order;
  let progress: Progress | undefined;
  const context: Context = {
    ...services,
    signal: stop.signal,
    oneShot: false,
    progress(update) {
      progress = update;
    },
    approve: async () => "unreachable",
  };
  const outcome = loadKind(services, order.kind)
    .then((kind) => kind.perform(order.input, context))
    .then(
      (facts): Ending => ({ state: "done", facts }),
      (error: unknown): Ending =>
        stop.signal.aborted
          ? { state: "cancelled" }
          : { state: "failed", code: failureCodeOf(error), error: explain(error) },
    );

  async function beat(ending: Ending | undefined): Promise<void> {
    if (!existsSync(state.path(WORKERS, `${order.worker}.json`))) return stop.abort();
    if (!task) return;
    if (await state.remove(CANCELS, task.id)) stop.abort();
    const record: TaskRecord = { ...task, beat: Date.now(), progress, ending };
    await state.write(TASKS, task.id, redactValue(record, settings));
  }

  let ending: Ending | undefined;
  while (!ending) {
    ending = await within(BEAT_MS, outcome);
    // A full disk must not end the work, which reports that better.
    await beat(ending).catch(() => {});
  }
  await state.remove(WORKERS, order.worker).catch(() => {});
}
