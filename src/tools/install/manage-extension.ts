import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { setEnabled } from "../../features/install/enable.ts";
import { findRoot } from "../../features/install/locate.ts";
import { labelOf } from "../../features/install/node-packs.ts";
import type { Context, Reply } from "../../services/context.ts";
import { confirm } from "../arguments.ts";
import { follow } from "../provision/following.ts";
import { defineTool } from "../tool.ts";
import { changesSchema, describeEffect, nodePackSchema } from "../wording/install.ts";
import { planningInstall, titleOf } from "../work/install.ts";
import { startWork, unfinishedTask } from "../work/tasks.ts";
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
  output: z.union([
    z.object({
      id: z.string(),
      changed: z.literal(true),
      checkpoint: z.string(),
      packs: z.array(nodePackSchema),
      packages: changesSchema,
      notes: z.array(z.string()),
    }),
    z.object({ id: z.string(), changed: z.literal(false) }),
    z.object({ changed: z.boolean(), pack: nodePackSchema }),
    unfinishedTask,
  ]),
  async run({ action, id, version, task }, context) {
    const followed = await follow("manage_extension", { id: task }, context);
    if (followed) return followed;
    if (!action || !id)
      throw new Refusal("invalid_argument", "Give action and id. comfyui_find_extensions lists packs and their ids.");
    if (version && (action === "repair" || action === "disable"))
      throw new Refusal("invalid_argument", `${action} takes no version.`);
    if (action === "enable" || action === "disable") return toggle(id, version, action === "enable", context);
    const input = { action, id, version };
    return startWork(
      planningInstall,
      { title: `planning to ${titleOf(input, await findRoot(context))}`, input },
      context,
    );
  },
});

async function toggle(id: string, version: string | undefined, enabled: boolean, context: Context): Promise<Reply> {
  const result = await setEnabled({ id, version }, enabled, context);
  const { changed, nodePack } = result;
  const word = enabled ? "enabled" : "disabled";
  const news = result.changed
    ? `${word}: ${nodePack.path}. ${describeEffect(result.relation, context)}`
    : `already ${word}.`;
  return { text: `${labelOf(nodePack)} is ${news}`, data: { changed, pack: nodePack } };
}
