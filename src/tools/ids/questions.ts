import * as z from "zod";
import { quote } from "../../base/text.ts";
import {
  type Answer,
  awaitAnswer,
  findQuestions,
  serverOfQuestion,
  withdrawQuestion,
} from "../../features/canvas/ask.ts";
import type { Reply } from "../../services/context.ts";
import type { IdKind } from "../../services/work/kind.ts";

export const answerData = z.object({
  state: z.enum(["answered", "dismissed", "waiting", "cancelled"]),
  answer: z.string().optional(),
  question_id: z.string(),
});

function wordAnswer(data: Answer): Reply {
  const texts = {
    answered: `The user answered: ${quote(data.answer, 10_000)}`,
    dismissed: "The user dismissed the question without answering.",
    waiting: `Still waiting; the question stays on screen. To keep waiting, call comfyui_ask_user with question_id "${data.question_id}".`,
    cancelled: "The question was taken off the screen, unanswered.",
  };
  return { text: texts[data.state], data };
}

export const questions: IdKind = {
  find: findQuestions,
  serverOf: serverOfQuestion,
  wait: async (id, { timeout }, context) => wordAnswer(await awaitAnswer(id, timeout, context)),
  cancel: async (id, _options, context) => wordAnswer(await withdrawQuestion(id, context)),
};
