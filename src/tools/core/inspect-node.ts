import * as z from "zod";
import { inspectNode } from "../../features/node-packs/node.ts";
import { searchNodes } from "../../features/node-packs/node-search.ts";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { foundNodesSchema, nodeSchema, wordFoundNodes, wordNode } from "../wording/nodes.ts";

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
  output: z.union([nodeSchema, foundNodesSchema]),
  async run(args, context) {
    if (args.node_class) return wordNode(await inspectNode(args.node_class, context), args);
    return wordFoundNodes(await searchNodes(args, context), args);
  },
});
