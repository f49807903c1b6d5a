// Questions to the person at the editor. The tab keeps each question and its answer, so any process can resume a wait.

import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { quote } from "../../base/text.ts";
import { BridgeError, bridgeToken, callPage } from "../../services/comfy/bridge.ts";
import type { ConsentChannel } from "../../services/consent/decide.ts";
import type { Approval, Context, Reply } from "../../services/context.ts";

/** Short enough for any proxy, and for progress to keep a client waiting. */
const POLL_SECONDS = 10;
/** Leaves the approved work some of the call's time. */
const CONSENT_WAIT_SECONDS = 15;
const PROMPT_SECONDS = 3;
const [AGREE, DECLINE] = ["Go ahead", "No"];

interface Answer {
  state: "answered" | "dismissed" | "waiting" | "unknown";
  answer?: string;
}

export interface AskRequest {
  question?: string;
  choices?: string[];
  yes_no?: boolean;
  question_id?: string;
  timeout?: number;
  tab?: string;
}

async function waitFor(id: string, tab: string, wait: number, context: Context): Promise<Answer> {
  const deadline = performance.now() + wait * 1000;
  for (;;) {
    const seconds = Math.max(0, Math.min(POLL_SECONDS, (deadline - performance.now()) / 1000));
    const answer = await callPage<Answer>(context, "answer", { id, seconds }, { tab, seconds: seconds + 2 }).then(
      ({ result }) => result,
      (error: unknown): Answer => {
        // A hidden tab's timers are late, but it replies at once to an answer.
        if (error instanceof BridgeError && error.problem === "timeout") return { state: "waiting" };
        throw error;
      },
    );
    if (answer.state !== "waiting" || performance.now() >= deadline - 50) return answer;
    context.progress({ message: "waiting for the user's answer in ComfyUI" });
  }
}

async function pose({ question, choices, yes_no, tab }: AskRequest, context: Context): Promise<[string, string]> {
  if (!question?.trim()) throw new Refusal("uncoded", "Give a question, or the question_id of one that is waiting.");
  if (choices?.length && yes_no) throw new Refusal("uncoded", "Give choices or yes_no, not both.");
  const id = crypto.randomUUID().slice(-8);
  const offered = yes_no ? ["Yes", "No"] : choices?.length ? choices : undefined;
  return [(await callPage(context, "ask", { id, text: question, choices: offered }, { tab })).tab, id];
}

export async function askUser(request: AskRequest, context: Context): Promise<Reply> {
  const given = request.question_id?.trim();
  const [tab, id] = given ? given.split("-") : await pose(request, context);
  if (!tab || !id) throw new Refusal("uncoded", `${quote(given)} is not a question_id.`);
  const question_id = `${tab}-${id}`;
  const { state, answer } = await waitFor(id, tab, request.timeout ?? LIMITS.waitSeconds, context).catch(
    (error: unknown) => {
      if (!(error instanceof BridgeError)) throw error;
      throw new Refusal(
        "uncoded",
        `${error.message} Once that tab is back, question_id "${question_id}" resumes the wait.`,
      );
    },
  );
  if (state === "unknown") throw new Refusal("uncoded", `The tab has no question ${question_id}. Ask it again.`);
  const texts = {
    answered: `The user answered: ${quote(answer, 10_000)}`,
    dismissed: "The user dismissed the question without answering.",
    waiting: `Still waiting; the question stays on screen. Call again with question_id "${question_id}" to keep waiting.`,
  };
  return { text: texts[state], data: { state, answer, question_id } };
}

/** No bridge, no tab and no ComfyUI all mean the same here: nobody can be asked. */
function unlessAbsent<T>(context: Context, work: () => Promise<T>): Promise<T | undefined> {
  if (!bridgeToken(context)) return Promise.resolve(undefined);
  return work().catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
}

/** Takes a plan off the screen, and gives what the person had said to it. An answer counts once. */
export async function withdrawPlan(subject: string, context: Context, tab?: string): Promise<Approval> {
  const reply = await unlessAbsent(context, () =>
    callPage<Answer>(context, "withdraw", { id: `plan-${subject}` }, { tab, seconds: PROMPT_SECONDS }),
  );
  const { state, answer } = reply?.result ?? {};
  if (state === "answered" && answer === AGREE) return "yes";
  return state === "answered" || state === "dismissed" ? "no" : "unreachable";
}

/** Shows a plan below the graph. It stays there while `waiting`, and the same plan later finds its answer. */
export async function approveOnCanvas(plan: string, subject: string, context: Context): Promise<Approval | "waiting"> {
  const approval = await unlessAbsent(context, async () => {
    const question = { id: `plan-${subject}`, text: plan, choices: [AGREE, DECLINE] };
    const { result, tab } = await callPage<{ hidden: boolean }>(context, "ask", question, { seconds: PROMPT_SECONDS });
    const { state } = await waitFor(question.id, tab, result.hidden ? 0 : CONSENT_WAIT_SECONDS, context);
    return state === "waiting" ? state : withdrawPlan(subject, context, tab);
  });
  return approval ?? "unreachable";
}

export const channel: ConsentChannel = { ask: approveOnCanvas, withdraw: withdrawPlan };
