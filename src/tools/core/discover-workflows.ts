import * as z from "zod";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description:
    "Find a workflow_ref among saved workflows, templates, packs and local files; do not write graphs. Runnable and free come first, the rest say what they lack.",
  effect: "reads",
  input: {
    query: z.string().max(1000).optional().describe('A task, model or node, such as "animate a photo" or "SDXL"'),
    source: z.enum(["server", "template", "pack", "local"]).optional(),
    directory_path: z.string().optional().describe("Another local folder to search"),
    ...pageArguments,
  },
  run: async (args, context) =>
    (await import("../../features/library/search/index.ts")).discoverWorkflows(args, context),
});
