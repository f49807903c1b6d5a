// Asking for consent below the graph, where the client cannot ask.
import { Refusal } from "../../base/errors.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { ConsentChannel } from "../../services/consent/decide.ts";
import type { Approval, Context } from "../../services/context.ts";
import { type TabAnswer, waitInTab } from "./ask.ts";

/** Leaves the approved work some of the call's time. */
const CONSENT_WAIT_SECONDS = 15;
const PROMPT_SECONDS = 3;
const [AGREE, DECLINE] = ["Go ahead", "No"];

/** No bridge, no tab and no ComfyUI all mean the same here: nobody can be asked. */
async function unlessAbsent<T>({ comfy }: Context, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return comfy.server.bridgeToken() ? await work() : undefined;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** An answer counts once, since the tab forgets it here. */
async function withdraw(key: string, context: Context, tab?: string): Promise<Approval> {
  const reply = await unlessAbsent(context, () =>
    callPage<TabAnswer>(context, "withdraw", { id: `plan-${key}` }, { tab, seconds: PROMPT_SECONDS }),
  );
  const { state, answer } = reply?.result ?? {};
  if (state === "answered" && answer === AGREE) return "yes";
  return state === "answered" || state === "dismissed" ? "no" : "unreachable";
}

async function ask(plan: string, key: string, context: Context): Promise<Approval | "waiting"> {
  const approval = await unlessAbsent(context, async () => {
    const question = { id: `plan-${key}`, text: plan, choices: [AGREE, DECLINE] };
    const { result, tab } = await callPage<{ hidden: boolean }>(context, "ask", question, { seconds: PROMPT_SECONDS });
    const { state } = await waitInTab(question.id, tab, result.hidden ? 0 : CONSENT_WAIT_SECONDS, context);
    return state === "waiting" ? state : withdraw(key, context, tab);
  });
  return approval ?? "unreachable";
}

export const channel: ConsentChannel = { ask, withdraw };
