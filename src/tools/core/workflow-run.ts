import * as z from "zod";
import { overrideArguments, overridesOf, waitArguments, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  name: "workflow_run",
  group: "core",
  description:
    "Run a workflow with overrides, wait, save its outputs and show them. Checks everything first and queues nothing on a fault.",
  effect: "adds",
  input: {
    workflow_ref: workflowRef.optional().describe("server:…, template:…, auto:text-to-image, run:<id> or a path"),
    ...overrideArguments,
    await: z.boolean().optional().describe("Default true"),
    ...waitArguments,
  },
  run: async (args, context) =>
    (await import("../../runs/run.ts")).runWorkflow({ ...args, overrides: overridesOf(args) }, context),
});
