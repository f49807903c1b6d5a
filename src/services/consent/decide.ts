// Finding out whether the person agrees to a proposal.
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Approval, Context } from "../context.ts";
import type { AgreedBy, Terms } from "./proposal.ts";
import { type Bar, barOnToken } from "./risks.ts";
import { issueToken, redeemToken } from "./tokens.ts";

/** A place where the person can be asked. `key` is the same whenever the plan is. */
export interface ConsentChannel {
  /** `waiting` means that the plan stays on show, and that asking again finds its answer. */
  ask(plan: string, key: string, context: Context): Promise<Approval | "waiting">;
  /** Takes a waiting plan back, and gives what the person had said to it. */
  withdraw?(key: string, context: Context): Promise<Approval>;
}

export interface Undecided {
  state: "undecided";
  /** The plan is on show in a channel. */
  isWaiting: boolean;
  /** There is either a token, or a bar that says why not. */
  token?: string;
  bar?: Bar;
}

export type Decision = { state: "agreed"; by: AgreedBy } | { state: "declined" } | Undecided;

const decisionOf = (said: "yes" | "no"): Decision =>
  said === "yes" ? { state: "agreed", by: "person" } : { state: "declined" };

/** Tries the token, then each channel in turn until one reaches the person. */
export async function decide(
  { risks, plan, subject }: Terms,
  confirm: string | undefined,
  channels: ConsentChannel[],
  context: Context,
): Promise<Decision> {
  const key = sha256(stringifyJson(subject));
  const bar = await barOnToken(risks, context);
  if (confirm && !bar && (await redeemToken(context.state, confirm, key))) {
    // The person's own word outweighs the token.
    for (const channel of channels) {
      const said = await channel.withdraw?.(key, context);
      if (said === "yes" || said === "no") return decisionOf(said);
    }
    return { state: "agreed", by: "token" };
  }

  let said: Approval | "waiting" = "unreachable";
  for (const channel of channels) if (said === "unreachable") said = await channel.ask(plan, key, context);
  context.signal.throwIfAborted();
  if (said === "yes" || said === "no") return decisionOf(said);
  const token = bar ? undefined : await issueToken(context.state, key);
  return { state: "undecided", isWaiting: said === "waiting", token, bar };
}
