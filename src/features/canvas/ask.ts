// Questions to the person at the editor. The tab keeps each question and its answer, so any process can resume a wait.
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { quote } from "../../base/text.ts";
import { BridgeError, callPage } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";

/** Only their ids, times and servers are stored, so that the first characters of one are enough to find it. */
const QUESTIONS = "questions";
const KEPT_MS = 86_400_000;
/** Short enough for any proxy, and for progress to keep a client waiting. */
const POLL_SECONDS = 10;

/** What the tab says of a question. */
export interface TabAnswer {
  state: "answered" | "dismissed" | "waiting" | "unknown";
  answer?: string;
}

export interface Answer {
  state: "answered" | "dismissed" | "waiting" | "cancelled";
  answer?: string;
  question_id: string;
}

export interface Question {
  text: string;
  /** Unset: free text. */
  choices?: string[];
  tab?: string;
}

export async function waitInTab(id: string, tab: string, wait: number, context: Context): Promise<TabAnswer> {
  const deadline = performance.now() + wait * 1000;
  for (;;) {
    const seconds = Math.max(0, Math.min(POLL_SECONDS, (deadline - performance.now()) / 1000));
    const answer = await callPage<TabAnswer>(context, "answer", { id, seconds }, { tab, seconds: seconds + 2 }).then(
      ({ result }) => result,
      (error: unknown): TabAnswer => {
        // A hidden tab's timers are late, but it replies at once to an answer.
        if (error instanceof BridgeError && error.problem === "timeout") return { state: "waiting" };
        throw error;
      },
    );
    if (answer.state !== "waiting" || performance.now() >= deadline - 50) return answer;
    context.progress({ message: "waiting for the user's answer in ComfyUI" });
  }
}

interface Asked {
  at: number;
  server: string;
}

const askedOf = (id: string, { state }: Context): Promise<Asked | undefined> =>
  state.read<Asked>(QUESTIONS, id).catch(() => undefined);

export async function serverOfQuestion(id: string, context: Context): Promise<string | undefined> {
  return (await askedOf(id, context))?.server;
}

async function remember(questionId: string, context: Context): Promise<void> {
  const { state, comfy } = context;
  await state.write(QUESTIONS, questionId, { at: Date.now(), server: comfy.server.key } satisfies Asked);
  for (const id of await state.ids(QUESTIONS)) {
    const askedAt = (await askedOf(id, context))?.at;
    if (Date.now() - (askedAt ?? 0) > KEPT_MS) await state.remove(QUESTIONS, id);
  }
}

export async function findQuestions(given: string, { state }: Context): Promise<string[]> {
  return (await state.ids(QUESTIONS)).filter((id) => id.startsWith(given));
}

/** Shows the question, and gives its id. */
export async function poseQuestion({ tab, ...question }: Question, context: Context): Promise<string> {
  const id = crypto.randomUUID().slice(-8);
  const questionId = `${(await callPage(context, "ask", { id, ...question }, { tab })).tab}-${id}`;
  // The question is on screen by now, and its whole id works without the record.
  await remember(questionId, context).catch(() => {});
  return questionId;
}

function partsOf(questionId: string): { tab: string; id: string } {
  const [tab, id] = questionId.split("-");
  if (!tab || !id) throw new Refusal("invalid_argument", `${quote(questionId)} is not a question_id.`);
  return { tab, id };
}

function known({ state, answer }: TabAnswer, question_id: string): Answer {
  if (state === "unknown") throw new Refusal("not_found", `The tab has no question ${question_id}. Ask it again.`);
  return { state, answer, question_id };
}

export async function awaitAnswer(questionId: string, timeout: number | undefined, context: Context): Promise<Answer> {
  const { tab, id } = partsOf(questionId);
  const answer = await waitInTab(id, tab, timeout ?? LIMITS.waitSeconds, context).catch((error: unknown) => {
    if (!(error instanceof BridgeError)) throw error;
    const next = `Once that tab is back, question_id "${questionId}" resumes the wait.`;
    throw new Refusal(error.code, `${error.message} ${next}`);
  });
  return known(answer, questionId);
}

/** Takes the question off the screen. An answer that came first is given all the same. */
export async function withdrawQuestion(questionId: string, context: Context): Promise<Answer> {
  const { tab, id } = partsOf(questionId);
  const answer = known((await callPage<TabAnswer>(context, "withdraw", { id }, { tab })).result, questionId);
  return answer.state === "waiting" ? { ...answer, state: "cancelled" } : answer;
}
