import { clip, lines } from "../../base/text.ts";
import type { Undecided } from "../../services/consent/decide.ts";

export const DECLINED = "Nothing was done: the plan was declined.";

function nextStep({ isWaiting, token, bar }: Undecided, hadToken: boolean): string {
  const stale = hadToken ? "That token is used, expired or for another plan. " : "";
  const byToken = `repeat the call with confirm: "${token}"`;
  if (isWaiting) {
    const there =
      "The plan is waiting below the graph in ComfyUI. Ask the user to answer it there, then repeat the call.";
    return token ? `${there} ${stale}If they agree here instead, ${byToken}.` : there;
  }
  if (!bar) return `${stale}Show the user this plan. If they agree, ${byToken}.`;
  const bySetting = bar.isSetting ? "set that with `comfy-easel configure`, or " : "";
  return `No approval prompt reached the user, and ${bar.reason}. The user can ${bySetting}approve at a terminal with \`comfy-easel call\`.`;
}

export function describeUndecided(plan: string, decision: Undecided, hadToken: boolean): string {
  return lines("Nothing was done yet; this needs consent.", clip(plan, 1400), nextStep(decision, hadToken));
}
