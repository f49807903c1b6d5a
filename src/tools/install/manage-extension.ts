import * as z from "zod";
import { confirm } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { task, text } from "./arguments.ts";

export default defineTool({
  description:
    "Change a node pack of the local install. repair installs its missing requirements. Shows the plan first, never moves PyTorch, rolls back on failure.",
  effect: "changes",
  reachesInternet: true,
  input: {
    action: z.enum(["install", "update", "repair", "enable", "disable"]).optional(),
    id: text.describe("Registry id, or an installed pack's folder"),
    version: text.describe("Default: latest"),
    confirm,
    task,
  },
  run: async (args, context) => (await import("../../features/install/manage.ts")).manageExtension(args, context),
});
