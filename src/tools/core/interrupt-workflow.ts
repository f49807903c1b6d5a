import * as z from "zod";
import { stopOurBatches } from "../ids/batches.ts";
import { answerData } from "../ids/questions.ts";
import { resolveId } from "../ids/resolve.ts";
import { stopOurJobs, stoppedData } from "../ids/runs.ts";
import { defineTool } from "../tool.ts";
import { batchData } from "../wording/batches.ts";
import { anyTask } from "../work/tasks.ts";

export default defineTool({
  description: "Stop a job or any id. Without prompt_id, our own running job; anyone else's needs its id.",
  effect: "changes",
  input: {
    prompt_id: z.string().trim().min(1).optional(),
    clear_queue: z.boolean().optional().describe("Also drop our pending jobs"),
  },
  output: z.union([batchData, stoppedData, answerData, anyTask]),
  async run({ prompt_id, ...options }, context) {
    if (!prompt_id) {
      const batches = await stopOurBatches(context);
      if (batches && !options.clear_queue) return batches;
      const jobs = await stopOurJobs(options, context);
      return batches ? { ...batches, text: `${batches.text}\n${jobs.text}` } : jobs;
    }
    const { id, kind } = await resolveId(prompt_id, "run", context);
    return kind.cancel(id, options, context);
  },
});
