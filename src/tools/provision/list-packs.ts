import * as z from "zod";
import { isObject, stringifyJson } from "../../base/json.ts";
import { confirm, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";

/** Listed as text, since some providers refuse a choice of types. An object is taken too. */
const graph = z.preprocess((given) => (isObject(given) ? stringifyJson(given) : given), z.string()).optional();

export default defineTool({
  description:
    "Bundled workflows with their models (not installed node packs), and skills (read the skill before building a model family's graph). check_runtime: free or paid. extract_deps, install_deps: a workflow's node packs. generate_skill documents a node pack.",
  effect: "changes",
  reachesInternet: true,
  input: {
    action: z.enum([
      "list",
      "read_workflow",
      "list_templates",
      "check_runtime",
      "extract_deps",
      "install_deps",
      "skill_list",
      "skill_read",
      "generate_skill",
    ]),
    name: z.string().optional().describe("Of a pack or skill"),
    workflow_ref: workflowRef.optional(),
    pack: z.string().optional(),
    graph: graph.describe("Workflow JSON"),
    workflow: graph.describe("Same as graph"),
    source: z.string().optional().describe("Registry id or GitHub URL"),
    install_in: z.string().optional().describe("Folder for SKILL.md"),
    refresh: z.boolean().optional(),
    confirm,
  },
  run: async (args, context) => (await import("../../features/provision/actions.ts")).runAction(args, context),
});
