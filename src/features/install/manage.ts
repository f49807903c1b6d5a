// manage_extension.

import { Refusal } from "../../base/errors.ts";
import { installBar, requireConsent } from "../../services/consent/consent.ts";
import type { Context, Reply } from "../../services/context.ts";
import { startTask, waitForTask } from "../../services/work/tasks.ts";
import { applyInstall, type InstallPlan, planInstall } from "./install.ts";
import { exclusively } from "./journal.ts";
import { findRoot } from "./locate.ts";
import type { NodePackRequest } from "./node-pack/steps.ts";
import { moveNodePack, placeFor } from "./node-pack/toggle.ts";
import { copiesOf, labelOf, listNodePacks, requireNodePack } from "./node-packs.ts";
import { relationTo, whenFelt } from "./server.ts";

export interface ManageRequest {
  action?: NodePackRequest["action"] | "enable" | "disable";
  id?: string;
  version?: string;
  confirm?: string;
  task?: string;
}

export async function manageExtension(request: ManageRequest, context: Context): Promise<Reply> {
  const { action, id, version, confirm, task } = request;
  if (task) return waitForTask(task, context);
  if (!action || !id)
    throw new Refusal("invalid_argument", "Give action and id. comfyui_find_extensions lists packs and their ids.");
  if (version && (action === "repair" || action === "disable"))
    throw new Refusal("invalid_argument", `${action} takes no version.`);
  const root = await findRoot(context);
  if (action === "enable" || action === "disable") return toggle(id, version, action === "enable", root, context);

  const about = { tool: "manage_extension", idArgument: "task" };
  const title = `${action} ${id}${version ? ` ${version}` : ""} in ${root}`;
  // pip can take longer to plan than a client waits for a call.
  const planning = await startTask({ ...about, title: `planning to ${title}` }, context, async (worker) => {
    const plan = await planInstall([{ id, version, action }], worker);
    return { text: `${plan.text}\nNothing was done yet. Repeat the first call to go on.`, data: { plan } };
  });
  const { plan } = planning.data as { plan?: InstallPlan };
  if (!plan) return planning;
  if (plan.empty) return applyInstall(plan, context);
  await requireConsent(context, { text: plan.text, subject: plan.subject, tokenBarred: installBar(context) }, confirm);
  return startTask({ ...about, title }, context, (worker) => applyInstall(plan, worker));
}

function toggle(id: string, version: string | undefined, on: boolean, root: string, context: Context): Promise<Reply> {
  return exclusively(root, async () => {
    const packs = await listNodePacks(context);
    const first = requireNodePack(id, packs);
    const copies = copiesOf(id, packs);
    const chosen = copies.filter((each) => !version || each.version === version);
    const pack = first.enabled ? chosen.find((each) => each.enabled) : chosen.length === 1 ? chosen[0] : undefined;
    const word = on ? "enabled" : "disabled";
    if (first.enabled === on && (pack || !on)) {
      return { text: `${labelOf(first)} is already ${word}.`, data: { changed: false, pack: first } };
    }
    if (!pack) {
      const fix = first.enabled ? "Disable the first, then enable" : "Enable";
      throw new Refusal(
        "ambiguous",
        `On disk: ${copies.map(({ path }) => path).join(", ")}. ${fix} one by version or folder name.`,
      );
    }
    const path = await placeFor(pack, on);
    await moveNodePack(pack, path);
    return {
      text: `${labelOf(pack)} is ${word}: ${path}. ${whenFelt(await relationTo(root, context), context)}`,
      data: { changed: true, pack: { ...pack, path, enabled: on } },
    };
  });
}
