// Nothing that spends money or changes an install starts before the person has seen its plan.
import type { Context } from "../context.ts";
import { Refusal } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { stringifyJson } from "../json.ts";
import { clip } from "../text.ts";

const TOKENS = "consent";
const TOKEN_LIFE_MS = 60 * 60_000;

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
  if (confirm && !plan.tokenBarred && (await redeem(context, confirm, subject))) return "token";

  const approval = await context.approve(plan.text);
  context.signal.throwIfAborted();
  if (approval === "yes") return "person";
  if (approval === "no") throw new Refusal("Nothing was done: the plan was declined.");

  const next = plan.tokenBarred
    ? `No approval prompt reached the user, and ${plan.tokenBarred}. The user can set that with \`comfy-easel configure\`, or approve at a terminal with \`comfy-easel call\`.`
    : `${confirm ? "That token is used, expired or for another plan. " : ""}Show the user this plan. If they agree, repeat the call with confirm: "${await issue(context, subject)}".`;
  throw new Refusal(`Nothing was done yet; this needs consent.\n${clip(plan.text, 1400)}\n${next}`);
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
