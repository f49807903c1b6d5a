import * as z from "zod";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { task, text } from "./arguments.ts";

export default defineTool({
  description:
    "ComfyUI's local Python. describe: interpreter, packages, packs. plan: what installing packages or a pack (id) would change. audit: known vulnerabilities.",
  effect: "reads",
  reachesInternet: true,
  input: {
    action: z.enum(["describe", "plan", "audit"]).optional(),
    query: text.describe("Package names"),
    packages: z.array(z.string()).optional().describe('["numpy<2"]'),
    id: text,
    version: text,
    offset: pageArguments.offset,
    task,
  },
  run: async (args, context) => (await import("../../features/install/environment.ts")).environment(args, context),
});
