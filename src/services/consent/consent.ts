// Nothing that spends money or changes an install starts before the person has seen its plan.

import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Context } from "../context.ts";

const TOKENS = "consent";
const TOKEN_LIFE_MS = 60 * 60_000;
const DECLINED = "Nothing was done: the plan was declined.";

export interface Plan {
  /** What the person reads. */
  text: string;
  /** Exactly what would be done. A token is good for this alone, so leave out what drifts, such as free disk. */
  subject: unknown;
  /** Why a token would not be enough, naming the setting. A model can send a token without asking anyone. */
  tokenBarred?: string;
}

interface Token {
  subject: string;
  expires: number;
}

/** The `tokenBarred` of a plan that installs code. */
export function installBar({ settings }: Context): string | undefined {
  return settings.COMFYUI_ALLOW_INSTALL ? undefined : "installing code on a token needs COMFYUI_ALLOW_INSTALL=true";
}

/** Returns who agreed, or refuses with the plan and the way to agree to it. */
export async function requireConsent(context: Context, plan: Plan, confirm?: string): Promise<"person" | "token"> {
  const subject = sha256(stringifyJson(plan.subject));
  const { ask: approveOnCanvas, withdraw: withdrawPlan } = await context.consentChannel();
  if (confirm && !plan.tokenBarred && (await redeem(context, confirm, subject))) {
    // The person's own word on the canvas outweighs the token.
    const said = await withdrawPlan(subject, context);
    if (said === "no") throw new Refusal("uncoded", DECLINED);
    return said === "yes" ? "person" : "token";
  }

  const inClient = await context.approve(plan.text);
  const approval = inClient === "unreachable" ? await approveOnCanvas(plan.text, subject, context) : inClient;
  context.signal.throwIfAborted();
  if (approval === "yes") return "person";
  if (approval === "no") throw new Refusal("uncoded", DECLINED);

  const stale = confirm ? "That token is used, expired or for another plan. " : "";
  const byToken = async (): Promise<string> => `repeat the call with confirm: "${await issue(context, subject)}"`;
  let next: string;
  if (approval === "waiting") {
    next = "The plan is waiting below the graph in ComfyUI. Ask the user to answer it there, then repeat the call.";
    if (!plan.tokenBarred) next += ` ${stale}If they agree here instead, ${await byToken()}.`;
  } else if (plan.tokenBarred) {
    next = `No approval prompt reached the user, and ${plan.tokenBarred}. The user can set that with \`comfy-easel configure\`, or approve at a terminal with \`comfy-easel call\`.`;
  } else {
    next = `${stale}Show the user this plan. If they agree, ${await byToken()}.`;
  }
  throw new Refusal("uncoded", `Nothing was done yet; this needs consent.\n${clip(plan.text, 1400)}\n${next}`);
}

async function issue({ state }: Context, subject: string): Promise<string> {
  for (const id of await state.ids(TOKENS)) {
    if (((await state.read<Token>(TOKENS, id))?.expires ?? 0) < Date.now()) await state.remove(TOKENS, id);
  }
  const id = crypto.randomUUID().slice(-12);
  await state.write(TOKENS, id, { subject, expires: Date.now() + TOKEN_LIFE_MS } satisfies Token);
  return id;
}

async function redeem({ state }: Context, id: string, subject: string): Promise<boolean> {
  const token = /^[0-9a-f]+$/.test(id) ? await state.read<Token>(TOKENS, id) : undefined;
  return token?.subject === subject && token.expires > Date.now() && (await state.remove(TOKENS, id));
}
