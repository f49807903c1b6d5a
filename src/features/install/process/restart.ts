// Restarting. One that we started is stopped and started; the user's own is asked to restart itself.
import { poll } from "../../../base/async.ts";
import { Refusal } from "../../../base/errors.ts";
import { restartThroughBridge } from "../../../services/comfy/bridge.ts";
import type { LogEntry } from "../../../services/comfy/log.ts";
import { findManager } from "../../../services/comfy/manager.ts";
import type { Context } from "../../../services/context.ts";
import { findRoot } from "../locate.ts";
import { probe } from "../relation.ts";
import { commandFor } from "./command.ts";
import { awaitAnswer, RESTARTS, type Started, secondsToWait, startComfy, stopOurs } from "./control.ts";
import { addressKey, ownProcess } from "./record.ts";
import { requireSelfRestartIsSafe } from "./supervisor.ts";

const GOES_DOWN_WITHIN_SECONDS = 10;

/** Refuses where there is nothing to restart, or where one that we stopped could not be started again. */
export async function requireRestartable(context: Context): Promise<void> {
  if (await ownProcess(context)) await commandFor(await findRoot(context), context);
  else if ((await probe(context)) === "down")
    throw new Refusal("unreachable", `ComfyUI is not running at ${context.comfy.server.url}. Use action start.`);
  else await requireSelfRestartIsSafe(context);
}

/** Works on a server on another machine too. Asks no consent: the caller has it for any jobs at risk. */
export async function restartComfy(context: Context, timeout?: number): Promise<Started> {
  await requireRestartable(context);
  const stopped = await stopOurs(context);
  if (stopped) return startComfy(context, { timeout, replaces: stopped });

  const began = performance.now();
  const seconds = secondsToWait(context, timeout);
  const lastWrite = (await context.comfy.logEntries())?.at(-1);
  await askToRestart(context);
  await awaitGoingDown(lastWrite, Math.min(GOES_DOWN_WITHIN_SECONDS, Math.max(seconds, 2)), context);
  await context.state.write(RESTARTS, addressKey(context), Date.now());
  return awaitAnswer(undefined, context, seconds - (performance.now() - began) / 1000);
}

async function askToRestart(context: Context): Promise<void> {
  if (await restartThroughBridge(context)) return;
  const manager = await findManager(context.comfy.http);
  if (manager) return manager.reboot();
  throw new Refusal(
    "unavailable",
    "comfy-easel did not start this ComfyUI, and it has neither the bridge nor Manager. Ask the user to restart it.",
  );
}

/** The old process may still answer for a moment. A restart too quick to be seen shows in a log that starts afresh. */
async function awaitGoingDown(lastWrite: LogEntry | undefined, seconds: number, context: Context): Promise<void> {
  const hasGone = async (): Promise<boolean | undefined> => {
    if ((await probe(context, 1000)) === "down") return true;
    const entries = await context.comfy.logEntries().catch(() => undefined);
    return lastWrite && entries && !entries.some(({ t }) => t === lastWrite.t);
  };
  if (await poll(hasGone, { everyMs: 50, timeoutMs: seconds * 1000, signal: context.signal })) return;
  throw new Refusal("failed", "ComfyUI accepted the request but has not restarted. comfyui_logs may say why.");
}
