import * as z from "zod";
import { defineTool } from "../tool.ts";
import { editedSchema } from "../wording/edits.ts";
import { editArguments, nodeName, shortFormOf } from "./arguments.ts";

export default defineTool({
  description: "Remove a node, close the gap where types allow (unless reconnect is false) and report lost links.",
  effect: "changes",
  input: { ...editArguments, node: nodeName, reconnect: z.boolean().optional() },
  output: editedSchema,
  run: shortFormOf("remove"),
});
