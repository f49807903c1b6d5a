// Restarting. One that we started is stopped and started; the user's own is asked to restart itself.
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../../base/errors.ts";
import { restartThroughBridge } from "../../../services/comfy/bridge.ts";
import { findManager } from "../../../services/comfy/manager.ts";
import type { Context, Reply } from "../../../services/context.ts";
import { findRoot } from "../locate.ts";
import { probe } from "../server.ts";
import { awaitAnswer, consentToLoseJobs, RESTARTS, startComfy, stopOurs, waitFor } from "./control.ts";
import { serverEntries } from "./log.ts";
import { addressKey, ownProcess } from "./record.ts";

const GOES_DOWN_WITHIN_SECONDS = 10;

/** Works on a server on another machine too. Jobs in the queue need consent. */
export async function restartComfy(
  context: Context,
  options: { confirm?: string; timeout?: number } = {},
): Promise<Reply> {
  const { comfy, state } = context;
  const { confirm, timeout } = options;
  const ours = await ownProcess(context);
  if (!ours && (await probe(context)) === "down") {
    throw new Refusal("unreachable", `ComfyUI is not running at ${comfy.http.url}. Use action start.`);
  }
  // It is not stopped unless it can be started again.
  if (ours) await findRoot(context);
  await consentToLoseJobs("Restart", confirm, context);
  if (ours) {
    await stopOurs(context);
    return startComfy(context, timeout);
  }

  const began = performance.now();
  const lastWrite = (await serverEntries(context))?.at(-1);
  await askToRestart(context);
  await awaitGoingDown(lastWrite, Math.min(GOES_DOWN_WITHIN_SECONDS, Math.max(waitFor(context, timeout), 2)), context);
  await state.write(RESTARTS, addressKey(context), Date.now());
  return awaitAnswer(undefined, context, waitFor(context, timeout) - (performance.now() - began) / 1000);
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
async function awaitGoingDown(lastWrite: { t: string } | undefined, seconds: number, context: Context): Promise<void> {
  for (const deadline = performance.now() + seconds * 1000; performance.now() < deadline; ) {
    if ((await probe(context, 1000)) === "down") return;
    const entries = await serverEntries(context).catch(() => undefined);
    if (lastWrite && entries && !entries.some(({ t }) => t === lastWrite.t)) return;
    await sleep(50, undefined, { signal: context.signal });
  }
  throw new Refusal("failed", "ComfyUI accepted the request but has not restarted. comfyui_logs may say why.");
}
