import * as z from "zod";
import { waitArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "Wait for a job or sweep: its progress and time left, or its files and previews.",
  effect: "reads",
  input: { prompt_id: z.string().trim().min(1), ...waitArguments },
  run: async (args, context) => (await import("../../features/runs/wait.ts")).waitFor(args, context),
});
