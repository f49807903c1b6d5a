// Starting and stopping. Only a ComfyUI that comfy-easel started is ever stopped.
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { formatSeconds, lines, listSome, quote } from "../../../base/text.ts";
import { Unreachable } from "../../../services/comfy/http.ts";
import { requireConsent } from "../../../services/consent/consent.ts";
import type { Context, Reply } from "../../../services/context.ts";
import { exclusively } from "../journal.ts";
import { findRoot } from "../locate.ts";
import { importsIn } from "../node-pack/health.ts";
import { lastLines } from "../program.ts";
import { probe } from "../server.ts";
import { launch } from "./launch.ts";
import { ownLog } from "./log.ts";
import { addressKey, follow, type Launch, ownProcess } from "./record.ts";
import { stopTree } from "./table.ts";

const POLL_MS = 100;
const GRACE_MS = 5000;
/** Clients give a closing server about two seconds. */
const CLOSING_MS = 800;
const PATIENT_SECONDS = 300;

/** When the user's own ComfyUI was last asked to restart. While it is on its way, a second must not be started. */
export const RESTARTS = "restarts";
export const RESTART_MS = 180_000;

/** A caller that ends with this call cannot come back to ask again. */
export function waitFor({ oneShot }: Context, timeout?: number): number {
  return timeout ?? (oneShot ? PATIENT_SECONDS : LIMITS.waitSeconds);
}

/** `warning` is set where stopping could lose work. A server that hangs may be deep in a job. */
export async function queuedJobs({ comfy }: Context, timeoutMs = 5000): Promise<{ ids: string[]; warning?: string }> {
  type Queue = Record<"queue_running" | "queue_pending", [number, string][]>;
  try {
    const queue = await comfy.http.json<Queue>("/api/queue", { timeoutMs });
    const ids = [...queue.queue_running, ...queue.queue_pending].map(([, id]) => id);
    return { ids, warning: ids.length ? `The jobs in its queue will be lost: ${listSome(ids, 3)}.` : undefined };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const isDown = error instanceof Unreachable && error.cause === "refused";
    return { ids: [], warning: isDown ? undefined : "Its queue cannot be read, so jobs may be lost." };
  }
}

export async function consentToLoseJobs(verb: string, confirm: string | undefined, context: Context): Promise<void> {
  const { warning } = await queuedJobs(context);
  if (!warning) return;
  const { url } = context.comfy.http;
  await requireConsent(
    context,
    { text: `${verb} ComfyUI at ${url}. ${warning}`, subject: [verb, url, warning] },
    confirm,
  );
}

export async function startComfy(context: Context, timeout?: number): Promise<Reply> {
  const { comfy, state } = context;
  const answer = await probe(context);
  if (answer === "up") return { text: `ComfyUI is already running at ${comfy.http.url}.`, data: { state: "running" } };
  const restarting = Date.now() - ((await state.read<number>(RESTARTS, addressKey(context))) ?? 0) < RESTART_MS;
  if (restarting) return awaitAnswer(undefined, context, timeout);
  const root = await findRoot(context);
  const started = await exclusively(root, async () => {
    const earlier = await ownProcess(context);
    if (earlier) return earlier;
    if (answer === "busy")
      throw new Refusal("busy", `Something already holds ${comfy.http.url}. comfyui_status says more.`);
    const fresh = await launch(root, context);
    if (!context.oneShot) context.onClose(() => stopIfIdle(fresh, context));
    return fresh;
  });
  return awaitAnswer(started, context, timeout);
}

/** `ours` is undefined for a ComfyUI of the user's that is restarting. */
export async function awaitAnswer(ours: Launch | undefined, context: Context, timeout?: number): Promise<Reply> {
  const { comfy, signal } = context;
  const began = performance.now();
  const seconds = (): number => (performance.now() - began) / 1000;
  const log = async (): Promise<string> => (ours && (await ownLog(context))?.text) || "";
  for (let round = 0; ; round++) {
    const isUp = (await probe(context, 2000)) === "up";
    if (ours && !(await follow(ours, context))) {
      throw new Refusal(
        "failed",
        `ComfyUI ended as it was starting. Its last output:\n${lastLines(await log(), 10, 170)}`,
      );
    }
    if (isUp) break;
    if (seconds() >= waitFor(context, timeout)) {
      const advice = `after ${formatSeconds(seconds())}. To wait longer, call comfyui_process with action start.`;
      if (!ours)
        throw new Refusal(
          "timeout",
          `ComfyUI went down to restart, and has not come back ${advice} Its console says why.`,
        );
      const text = lines(
        `ComfyUI (pid ${ours.pid}) does not answer at ${comfy.http.url} yet, ${advice}`,
        lastLines(await log(), 4),
      );
      return { text, data: { state: "starting", pid: ours.pid } };
    }
    if (round % 10 === 0) context.progress({ message: "Waiting for ComfyUI to answer" });
    await sleep(POLL_MS, undefined, { signal });
  }
  await context.state.remove(RESTARTS, addressKey(context));
  comfy.catalogue.forget();
  const failed = [...importsIn(await log())].filter(([, { error }]) => error);
  const named = failed.map(([name, { error }]) => `${name} (${quote(error)})`);
  return {
    text: lines(
      `ComfyUI is up at ${comfy.http.url} after ${formatSeconds(seconds())}${ours ? `, pid ${ours.pid}` : ""}.`,
      ours && context.oneShot && "It runs until it is stopped with action stop.",
      named.length && `Packs that failed to import: ${listSome(named, 5)}. See comfyui_find_extensions.`,
    ),
    data: { state: "running", pid: ours?.pid, failed_packs: failed.map(([name]) => name) },
  };
}

export async function stopOurs(context: Context): Promise<Launch | undefined> {
  const ours = await ownProcess(context);
  if (ours) await stopTree(ours.members, GRACE_MS);
  context.comfy.catalogue.forget();
  return ours;
}

export async function stopComfy(confirm: string | undefined, context: Context): Promise<Reply> {
  const { url } = context.comfy.http;
  if (!(await ownProcess(context))) {
    if ((await probe(context)) === "down")
      return { text: `ComfyUI is not running at ${url}.`, data: { state: "stopped" } };
    throw new Refusal(
      "not_allowed",
      `comfy-easel did not start the ComfyUI at ${url}, so it will not stop it. The user can close it.`,
    );
  }
  await consentToLoseJobs("Stop", confirm, context);
  const pid = (await stopOurs(context))?.pid;
  return { text: `Stopped ComfyUI (pid ${pid}) and all that it had started.`, data: { state: "stopped", pid } };
}

async function stopIfIdle(started: Launch, context: Context): Promise<void> {
  const ours = await ownProcess(context);
  if (ours?.pid !== started.pid || (await queuedJobs(context, CLOSING_MS)).warning) return;
  await stopTree(ours.members, CLOSING_MS);
}
