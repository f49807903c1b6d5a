// Starting and stopping. Only a ComfyUI that comfy-easel started is ever stopped.
import { poll } from "../../../base/async.ts";
import { Refusal } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { Unreachable } from "../../../base/net/errors.ts";
import { formatSeconds } from "../../../base/text.ts";
import type { Risk } from "../../../services/consent/proposal.ts";
import type { Context } from "../../../services/context.ts";
import { exclusively } from "../journal.ts";
import { findRoot } from "../locate.ts";
import { importsIn } from "../node-pack/health.ts";
import { lastLines } from "../program.ts";
import { probe } from "../relation.ts";
import { launch } from "./launch.ts";
import { ownLog } from "./log.ts";
import { addressKey, follow, type Launch, ownProcess } from "./record.ts";
import { stopTree } from "./table.ts";

const GRACE_MS = 5000;
/** Clients give a closing server about two seconds. */
const CLOSING_MS = 800;
export const PATIENT_SECONDS = 300;

/** When the user's own ComfyUI was last asked to restart. While it is on its way, a second must not be started. */
export const RESTARTS = "restarts";
const RESTART_MS = 180_000;

export type Started =
  | { state: "already_running" }
  | { state: "starting"; pid: number; seconds: number; lastOutput: string }
  /** `pid` and `failedImports` are known only for a ComfyUI that we started. */
  | { state: "running"; pid?: number; seconds: number; failedImports: { name: string; error: string }[] };

/** The ids of the jobs that stopping would lose. `unknown`: the server hangs, and may be deep in a job. */
export type JobsAtRisk = string[] | "unknown";

/** A caller that ends with this call cannot come back to ask again. */
export function secondsToWait({ oneShot }: Context, timeout?: number): number {
  return timeout ?? (oneShot ? PATIENT_SECONDS : LIMITS.waitSeconds);
}

/** Undefined if stopping would lose nothing. */
export async function jobsAtRisk({ comfy }: Context, timeoutMs = 5000): Promise<JobsAtRisk | undefined> {
  try {
    const ids = await comfy.queuedIds(timeoutMs);
    return ids.length ? ids : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error instanceof Unreachable && error.cause === "refused" ? undefined : "unknown";
  }
}

/** A job counts as someone else's unless it is seen to have been queued through us. */
export async function riskOfStopping(jobs: JobsAtRisk, { comfy }: Context): Promise<Risk> {
  const queue = jobs === "unknown" ? undefined : await comfy.jobs.queue().catch(() => undefined);
  const areOurs = queue && (await Promise.all(queue.map((job) => comfy.isOurs(job)))).every(Boolean);
  return { kind: areOurs ? "stop_own_jobs" : "stop_others_jobs" };
}

/** `replaces` is the launch that was stopped to make way for this one. */
export async function startComfy(
  context: Context,
  { timeout, replaces }: { timeout?: number; replaces?: Launch } = {},
): Promise<Started> {
  const { comfy, state, oneShot } = context;
  const answer = await probe(context);
  if (answer === "up") return { state: "already_running" };
  const isRestarting = Date.now() - ((await state.read<number>(RESTARTS, addressKey(context))) ?? 0) < RESTART_MS;
  if (isRestarting) return awaitAnswer(undefined, context, timeout);
  const root = await findRoot(context);
  const started = await exclusively(root, async () => {
    const earlier = await ownProcess(context);
    if (earlier) return earlier;
    if (answer === "busy")
      throw new Refusal("busy", `Something already holds ${comfy.server.url}. comfyui_status says more.`);
    const fresh = await launch(root, context, replaces && firstPidOf(replaces));
    // After a restart, it stays in the care of the server that first started it.
    if (!oneShot && !replaces) context.onClose(() => stopIfIdle(fresh, context));
    return fresh;
  });
  return awaitAnswer(started, context, timeout);
}

/** `ours` is undefined for a ComfyUI of the user's that is restarting. */
export async function awaitAnswer(ours: Launch | undefined, context: Context, timeout?: number): Promise<Started> {
  const { comfy, signal } = context;
  const began = performance.now();
  const log = async (): Promise<string> => (ours && (await ownLog(context))?.text) || "";
  let reported = -Infinity;
  const answers = async (): Promise<boolean> => {
    const isUp = (await probe(context, 2000)) === "up";
    if (ours && !(await follow(ours, context)))
      throw new Refusal(
        "failed",
        `ComfyUI ended as it was starting. Its last output:\n${lastLines(await log(), 10, 170)}`,
      );
    if (!isUp && performance.now() - reported > 1000) {
      reported = performance.now();
      context.progress({ message: "Waiting for ComfyUI to answer" });
    }
    return isUp;
  };
  const isUp = await poll(answers, { everyMs: 100, timeoutMs: secondsToWait(context, timeout) * 1000, signal });
  const seconds = (performance.now() - began) / 1000;
  if (!isUp) {
    if (ours) return { state: "starting", pid: ours.pid, seconds, lastOutput: (await log()).slice(-4000) };
    throw new Refusal(
      "timeout",
      `ComfyUI went down to restart, and has not come back after ${formatSeconds(seconds)}. To wait longer, call comfyui_process with action start. Its console says why.`,
    );
  }
  await context.state.remove(RESTARTS, addressKey(context));
  comfy.catalogue.forget();
  const failedImports = [...importsIn(await log())].flatMap(([name, { error }]) => (error ? [{ name, error }] : []));
  return { state: "running", pid: ours?.pid, seconds, failedImports };
}

/** Goes on waiting for the launch with this `pid`. Cancelling stops it: it does not answer, so it has no jobs. */
export async function finishStarting(pid: number, context: Context): Promise<Started> {
  const ours = await ownProcess(context);
  if (ours?.pid !== pid) throw new Refusal("failed", "ComfyUI ended as it was starting. comfyui_logs has its output.");
  try {
    return await awaitAnswer(ours, context, PATIENT_SECONDS);
  } catch (error) {
    if (context.signal.aborted && (await probe(context)) !== "up") await stopTree(ours.members, GRACE_MS);
    throw error;
  }
}

/** Whether there is a ComfyUI to stop. Refuses one that we did not start. */
export async function canStop(context: Context): Promise<boolean> {
  if (await ownProcess(context)) return true;
  if ((await probe(context)) === "down") return false;
  throw new Refusal(
    "not_allowed",
    `comfy-easel did not start the ComfyUI at ${context.comfy.server.url}, so it will not stop it. The user can close it.`,
  );
}

/** Asks no consent: the caller has it for any jobs at risk. */
export async function stopOurs(context: Context): Promise<Launch | undefined> {
  const ours = await ownProcess(context);
  if (ours) await stopTree(ours.members, GRACE_MS);
  context.comfy.catalogue.forget();
  return ours;
}

const firstPidOf = ({ firstPid, pid }: Launch): number => firstPid ?? pid;

async function stopIfIdle(started: Launch, context: Context): Promise<void> {
  const ours = await ownProcess(context);
  if (!ours || firstPidOf(ours) !== started.pid || (await jobsAtRisk(context, CLOSING_MS))) return;
  await stopTree(ours.members, CLOSING_MS);
}
