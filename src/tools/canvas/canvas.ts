import * as z from "zod";
import { workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";

const node = z.preprocess((id) => (typeof id === "number" ? String(id) : id), z.string().trim());

export default defineTool({
  description:
    'Drive ComfyUI in the browser. To read, edit, undo or run what is open, give other tools workflow_ref "canvas:". tabs lists what is open and selected; open starts a browser; load replaces the graph, undoably; navigate enters the subgraph in nodes, or goes up.',
  effect: "changes",
  input: {
    action: z.enum([
      "tabs",
      "open",
      "load",
      "switch",
      "close",
      "save",
      "select",
      "navigate",
      "screenshot",
      "redo",
      "reload",
    ]),
    workflow_ref: workflowRef.optional().describe("To load"),
    new_tab: z.boolean().optional().describe("Load beside the open workflow"),
    name: z.string().trim().min(1).optional().describe("Workflow to switch to, close or save as"),
    overwrite: z.boolean().optional(),
    nodes: z.array(node).optional().describe("Ids, titles or roles"),
    scope: z.enum(["graph", "selection", "viewport"]).optional().describe("Of a screenshot"),
    tab: z.string().optional().describe("Browser tab, default the last focused"),
  },
  run: async (args, context) => (await import("../../features/canvas/actions.ts")).act(args, context),
});
