import * as z from "zod";
import { waitArguments } from "../arguments.ts";
import { answerData } from "../ids/questions.ts";
import { resolveId } from "../ids/resolve.ts";
import { defineTool } from "../tool.ts";
import { batchData } from "../wording/batches.ts";
import { resultData } from "../wording/runs.ts";
import { anyTask } from "../work/tasks.ts";

export default defineTool({
  description: "Wait for a job or any id: its progress and time left, or its files and previews.",
  effect: "reads",
  input: { prompt_id: z.string().trim().min(1), ...waitArguments },
  output: z.union([batchData, resultData, answerData, anyTask]),
  async run({ prompt_id, ...options }, context) {
    const { id, kind } = await resolveId(prompt_id, "run", context);
    return kind.wait(id, options, context);
  },
});
