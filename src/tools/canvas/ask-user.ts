import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { poseQuestion } from "../../features/canvas/ask.ts";
import { waitArguments } from "../arguments.ts";
import { answerData, questions } from "../ids/questions.ts";
import { resolveId } from "../ids/resolve.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "Ask the user a question below the graph in ComfyUI and wait. Free text unless choices or yes_no.",
  effect: "reads",
  input: {
    question: z.string().max(4000).optional(),
    choices: z.array(z.string().trim().min(1).max(200)).max(12).optional(),
    yes_no: z.boolean().optional(),
    question_id: z.string().optional().describe("Keep waiting for this one"),
    timeout: waitArguments.timeout,
    tab: z.string().optional(),
  },
  output: answerData,
  async run({ question: text, choices, yes_no, question_id, timeout, tab }, context) {
    if (question_id?.trim()) {
      const { id, kind } = await resolveId(question_id.trim(), "question", context);
      return kind.wait(id, { timeout }, context);
    }
    if (!text?.trim())
      throw new Refusal("invalid_argument", "Give a question, or the question_id of one that is waiting.");
    if (choices?.length && yes_no) throw new Refusal("invalid_argument", "Give choices or yes_no, not both.");
    const offered = yes_no ? ["Yes", "No"] : choices?.length ? choices : undefined;
    return questions.wait(await poseQuestion({ text, choices: offered, tab }, context), { timeout }, context);
  },
});
