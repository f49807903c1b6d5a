import * as z from "zod";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description:
    "Search installed node types, or give node_class for one's inputs and outputs (query then filters its choices).",
  effect: "reads",
  input: {
    node_class: z.string().optional(),
    query: z.string().optional(),
    input_type: z.string().optional().describe("Such as IMAGE"),
    output_type: z.string().optional(),
    category: z.string().optional(),
    pack: z.string().optional(),
    ...pageArguments,
  },
  async run(args, context) {
    if (args.node_class)
      return (await import("../../features/node-packs/node.ts")).describeNode(args.node_class, args, context);
    return (await import("../../features/node-packs/node-search.ts")).searchNodes(args, context);
  },
});
