import * as z from "zod";
import { confirm, pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { task, text } from "./arguments.ts";

export default defineTool({
  description: "Record the local install's packages and node packs, or put a record back. Each install makes one.",
  effect: "changes",
  reachesInternet: true,
  input: {
    action: z.enum(["create", "list", "restore", "delete"]).optional(),
    id: text,
    label: z.string().min(1).max(80).optional(),
    offset: pageArguments.offset,
    confirm,
    task,
  },
  run: async (args, context) => (await import("../../features/install/env-checkpoint.ts")).envCheckpoint(args, context),
});
