import * as z from "zod";
import { overrideArguments, overridesOf, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "Save a copy of a workflow, with overrides, as a file here or in the server's library.",
  effect: "changes",
  input: {
    workflow_ref: workflowRef.optional(),
    ...overrideArguments,
    output_file_name: z.string().min(1).optional().describe("A file name or server:<name>"),
    format: z.enum(["api", "ui"]).optional().describe("ui keeps the layout. Default: api here, ui on the server"),
    overwrite: z.boolean().optional(),
    verbose: z.boolean().optional(),
  },
  run: async (args, context) =>
    (await import("../../features/editing/clone.ts")).cloneWorkflow({ ...args, overrides: overridesOf(args) }, context),
});
