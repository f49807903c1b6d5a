// What installing, updating or repairing node packs would do, and whether the rules allow it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type Local, readForChange } from "./local.ts";
import { type NodePackRequest, type NodePackStep, planNodePack } from "./node-pack/steps.ts";
import type { Change } from "./python/inventory.ts";
import { type PackagePlan, planPackages } from "./python/plan.ts";
import type { Relation } from "./relation.ts";

/** Plain data, so that it can pass through a task's record. */
export interface InstallPlan {
  root: string;
  python: string;
  /** What consent is given to. */
  subject: unknown;
  empty: boolean;
  requests: NodePackRequest[];
  steps: NodePackStep[];
  packages: PackagePlan;
}

/** Changes nothing in the install, and runs none of a node pack's code. Refuses a plan that breaks a rule. */
export async function planInstall(requests: NodePackRequest[], context: Context): Promise<InstallPlan> {
  const local = await readForChange(context);
  const plan = await draftInstall(local, requests, context);
  requireAllowed(plan.steps, plan.packages, local);
  return plan;
}

/** The plan, whatever its verdict. */
export async function draftInstall(local: Local, requests: NodePackRequest[], context: Context): Promise<InstallPlan> {
  await local.journal.requireClean();
  const byId = new Map<string, NodePackStep>();
  for (const request of requests) {
    const step = await planNodePack(request, local, context);
    const place = placeOf(step, local);
    if (!step.present && existsSync(place))
      throw new Refusal("already_exists", `Cannot install ${step.id}: ${place} is in the way.`);
    byId.set(step.id.toLowerCase(), step);
  }
  const steps = [...byId.values()];
  const packages = await planPackages(wantedBy(steps), local, context);
  const touchesNodePacks = steps.some(({ release, enable }) => release || enable);
  const empty = !touchesNodePacks && packages.verdict === "safe" && !packages.changes.length;
  const place = { root: local.root, python: local.inventory.python };
  const actions = steps.map(({ id, action, present, release, enable }) => [
    id,
    action,
    present?.version,
    release?.version,
    release?.publisher,
    release?.status === "flagged",
    enable,
  ]);
  return { ...place, subject: [place, actions, packages.verdict, packages.changes], empty, requests, steps, packages };
}

export function wantedBy(steps: NodePackStep[]): string[] {
  return steps.flatMap(({ wanted }) => wanted);
}

export function requireAllowed(
  steps: NodePackStep[],
  { verdict, why, changes }: PackagePlan,
  { relation }: Local,
): void {
  const fault = verdict === "refused" ? why : whyLocked(changes, relation, process.platform);
  if (fault)
    throw new Refusal("not_allowed", `Refused ${listSome(steps.map(({ id }) => id))}; nothing was changed. ${fault}`);
}

/** Windows does not let go of a library that is loaded, so replacing one stops halfway. */
export function whyLocked(changes: Change[], { state }: Relation, platform: NodeJS.Platform): string | undefined {
  const replaced = changes.filter(({ from }) => from).map(({ name }) => name);
  if (platform !== "win32" || state !== "here" || !replaced.length) return undefined;
  return `It would replace ${listSome(replaced)}, which Windows cannot do while ComfyUI runs. Stop ComfyUI first.`;
}

export function placeOf({ id, present }: NodePackStep, { root }: Local): string {
  return present?.path ?? join(root, "custom_nodes", id);
}
