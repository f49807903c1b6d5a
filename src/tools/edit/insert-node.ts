import * as z from "zod";
import { jsonArguments, map } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { editedSchema } from "../wording/edits.ts";
import { editArguments, nodeName, shortFormOf } from "./arguments.ts";

export default defineTool({
  description:
    "Add a wired node, keeping the layout: between source and target, before target, or after source, taking over all it feeds (a LoRA: every MODEL and CLIP user). With neither, into the only path of its type.",
  effect: "changes",
  input: {
    ...editArguments,
    node_class: z.string().min(1),
    values: map.optional().describe("Widget values"),
    ...jsonArguments,
    source: nodeName.optional(),
    target: nodeName.optional(),
    title: z.string().optional(),
  },
  output: editedSchema,
  run: shortFormOf("insert"),
});
