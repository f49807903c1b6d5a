// A change whose reply never came may still have happened. Sending it again must not make it happen twice.

import { messageOf, Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { Unreachable } from "../../base/net/errors.ts";
import { BridgeError, callPage, type Outcome, type PageCall } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";
import type { Applied } from "./page.ts";

const UNANSWERED = "canvas-unsettled";
const RETRY_WITHIN_MS = 30 * 60_000;

interface UnansweredChange {
  id: string;
  /** What the change does, as a clause for the refusal in `settle`, such as "it is closed". */
  effect: string;
  at: number;
}

export interface PageChange extends PageCall {
  tab: string;
  /** Unset for a change that does no harm twice. */
  effect?: string;
}

const recordId = ({ comfy }: Context, tab: string): string => sha256(`${comfy.server.key} ${tab}`).slice(0, 16);

/** Refuses, once, if the last change to this tab was given up on and then went through. */
async function settle(context: Context, tab: string): Promise<void> {
  const earlier = await context.state.read<UnansweredChange>(UNANSWERED, recordId(context, tab));
  if (!earlier) return;
  const { result } = await callPage<Outcome<Applied>>(context, "settle", { id: earlier.id }, { tab });
  await context.state.remove(UNANSWERED, recordId(context, tab));
  if (!result.result || result.result.stale || Date.now() - earlier.at > RETRY_WITHIN_MS) return;
  throw new Refusal(
    "conflict",
    `The earlier call that got no answer went through after all: ${earlier.effect}. So this call did nothing. If it asks for something more, send it again.`,
  );
}

export async function changePage<T>(context: Context, method: string, params: object, change: PageChange): Promise<T> {
  const { id = crypto.randomUUID(), tab, effect } = change;
  if (effect) await settle(context, tab);
  const send = (): Promise<{ result: T }> => callPage<T>(context, method, params, { ...change, id });
  try {
    const { result } = await send().catch((error: unknown) => {
      if (error instanceof Unreachable && error.cause === "dropped") return send();
      throw error;
    });
    return result;
  } catch (error) {
    const isSilence = error instanceof Unreachable || (error instanceof BridgeError && error.problem === "timeout");
    if (!effect || !(isSilence || context.signal.aborted)) throw error;
    await context.state.write(UNANSWERED, recordId(context, tab), {
      id,
      effect,
      at: Date.now(),
    } satisfies UnansweredChange);
    throw new Refusal(
      error instanceof Refusal ? error.code : "cancelled",
      `${messageOf(error)} The call may still go through; repeating it will not apply it twice.`,
    );
  }
}
