import * as z from "zod";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "The end of ComfyUI's console or the browser's: tracebacks, and node packs that failed to import.",
  effect: "reads",
  input: {
    source: z.enum(["server", "browser"]).optional(),
    tab: z.string().optional(),
    query: z.string().optional().describe("Only lines with these words"),
    level: z.enum(["all", "warning", "error"]).optional(),
    limit: z.int().min(1).max(500).optional().describe("Lines, default 40"),
  },
  run: async (args, context) => (await import("../../features/status/logs.ts")).logs(args, context),
});
