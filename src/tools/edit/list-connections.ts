import * as z from "zod";
import { pageArguments, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { nodeName } from "./arguments.ts";

export default defineTool({
  description: "List a workflow's nodes with ids, roles, ports, types and links.",
  effect: "reads",
  input: {
    workflow_ref: workflowRef,
    node: nodeName.optional().describe("One node in full, with values"),
    layout: z.boolean().optional().describe("Add positions, sizes and groups"),
    ...pageArguments,
  },
  run: async (args, context) => (await import("../../features/editing/connections.ts")).listConnections(args, context),
});
