import * as z from "zod";
import { pageArguments, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description:
    "A workflow's override keys and values, its guide and notes, its price, and what would fail or is missing.",
  effect: "reads",
  input: {
    workflow_ref: workflowRef
      .optional()
      .describe("As for a run. A picture from ComfyUI gives the prompt and seed that made it"),
    verbose: z.boolean().optional().describe("Every input, whole values and notes"),
    query: z.string().optional().describe("Only inputs with these words"),
    offset: pageArguments.offset,
    include_prompt: z.boolean().optional().describe("Add the API-format graph"),
    compare_to: workflowRef.optional().describe("List what changed since this other workflow_ref instead"),
  },
  run: async (args, context) => (await import("../../features/describe/index.ts")).getWorkflow(args, context),
});
