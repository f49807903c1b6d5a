import { defineTool } from "../tool.ts";
import { editedSchema } from "../wording/edits.ts";
import { editArguments, nodeName, shortFormOf } from "./arguments.ts";

export default defineTool({
  description: "Link source to target, each a node (id, title, role) or node.port. Ports not given are chosen by type.",
  effect: "changes",
  input: { ...editArguments, source: nodeName, target: nodeName },
  output: editedSchema,
  run: shortFormOf("connect"),
});
