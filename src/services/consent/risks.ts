// What a token alone may do. A model can send a token without asking anyone, so each kind is barred unless its row allows it.
import type { Context } from "../context.ts";
import type { Risk } from "./proposal.ts";
import { whyNotAffordable } from "./spending.ts";

/** Why a token is not enough. */
export interface Bar {
  reason: string;
  /** Changing a setting would lift it. */
  isSetting?: boolean;
}

type Rule = (risk: Risk, context: Context) => Promise<Bar | "allowed">;

const RULES: Record<Risk["kind"], Rule> = {
  async spend(risk, context) {
    const usd = "usd" in risk ? risk.usd : undefined;
    const reason = await whyNotAffordable(usd, context);
    return reason ? { reason, isSetting: usd !== undefined } : "allowed";
  },
  install: async (_, { settings }) =>
    settings.COMFYUI_ALLOW_INSTALL
      ? "allowed"
      : { reason: "installing code on a token needs COMFYUI_ALLOW_INSTALL=true", isSetting: true },
  install_flagged: async () => ({ reason: "a token alone never installs a flagged release" }),
  download: async () => "allowed",
  stop_own_jobs: async () => "allowed",
  stop_others_jobs: async () => ({ reason: "a token alone never stops jobs that may be someone else's" }),
  trust_packs: async () => ({ reason: "a token alone never trusts a node pack" }),
  write_outside: async () => ({ reason: "a token alone never writes outside the allowed folders" }),
};

/** Undefined if a token may agree to all of these. A bar that no setting lifts comes first. */
export async function barOnToken(risks: Risk[], context: Context): Promise<Bar | undefined> {
  const verdicts = await Promise.all(risks.map((risk) => RULES[risk.kind](risk, context)));
  const bars = verdicts.filter((verdict) => verdict !== "allowed");
  return bars.find((bar) => !bar.isSetting) ?? bars[0];
}
