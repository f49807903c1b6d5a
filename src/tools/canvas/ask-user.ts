import * as z from "zod";
import { waitArguments } from "../arguments.ts";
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
  run: async (args, context) => (await import("../../features/canvas/ask.ts")).askUser(args, context),
});
