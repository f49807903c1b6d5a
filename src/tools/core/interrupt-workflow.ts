import * as z from "zod";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "Stop a job or sweep. Without prompt_id, our own running job; anyone else's needs its id.",
  effect: "changes",
  input: {
    prompt_id: z.string().trim().min(1).optional(),
    clear_queue: z.boolean().optional().describe("Also drop our pending jobs"),
  },
  run: async (args, context) => (await import("../../features/runs/interrupt.ts")).interrupt(args, context),
});
