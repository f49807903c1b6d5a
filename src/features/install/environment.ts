// environment: questions that change nothing.

import { Refusal } from "../../base/errors.ts";
import { lines, listSome, type PageRequest, pageOf } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import { startTask, waitForTask } from "../../services/work/tasks.ts";
import { draftInstall } from "./install.ts";
import { type Local, readForChange, readLocal } from "./local.ts";
import { labelOf } from "./node-packs.ts";
import { audit } from "./python/audit.ts";
import { findUv } from "./python/installer.ts";
import { canonicalName, type Package } from "./python/inventory.ts";
import { describeLeftOut, describePlan, planPackages } from "./python/plan.ts";
import { parseRequirements } from "./python/requirements.ts";
import { isTorchFamily } from "./python/rules.ts";
import { wrongPython } from "./server.ts";

export interface EnvironmentRequest extends PageRequest {
  action?: "describe" | "plan" | "audit";
  query?: string;
  packages?: string[];
  id?: string;
  version?: string;
  task?: string;
}

export async function environment(request: EnvironmentRequest, context: Context): Promise<Reply> {
  const { packages, id, version, task, action = packages || id ? "plan" : "describe" } = request;
  if (task) return waitForTask(task, context);
  if (action !== "plan") {
    if (packages || id)
      throw new Refusal("invalid_argument", `packages and id go with action plan; ${action} takes query.`);
    const local = await readLocal(context);
    const query = request.query && canonicalName(request.query);
    return action === "audit"
      ? audit({ ...request, query }, local.inventory, context)
      : describe({ ...request, query }, local);
  }
  if (Boolean(packages?.length) === Boolean(id))
    throw new Refusal("invalid_argument", "Give either packages or a pack's id to plan.");
  const title = `planning ${[id, version, ...(packages ?? [])].filter(Boolean).join(" ")} for ${context.settings.COMFYUI_ROOT}`;
  return startTask({ tool: "environment", idArgument: "task", title }, context, (worker) =>
    id ? planOfPack(id, version, worker) : planOfPackages(packages ?? [], worker),
  );
}

async function planOfPack(id: string, version: string | undefined, context: Context): Promise<Reply> {
  const { text, packages } = await draftInstall(await readForChange(context), [{ id, version }], context);
  return { text: lines(`Verdict: ${packages.verdict}. Nothing was changed.`, text), data: packages };
}

async function planOfPackages(given: string[], context: Context): Promise<Reply> {
  const requirements = parseRequirements(given.join("\n"), "packages");
  if (requirements.leftOut.length)
    throw new Refusal("invalid_argument", `${describeLeftOut(requirements)} Give names and versions alone.`);
  const plan = await planPackages(requirements.wanted, await readForChange(context), context);
  return { text: lines(`Verdict: ${plan.verdict}. Nothing was changed.`, describePlan(plan)), data: plan };
}

async function describe(
  request: EnvironmentRequest,
  { root, inventory, packs, relation, journal }: Local,
): Promise<Reply> {
  const { python, version, kind } = inventory;
  const all = [...inventory.packages.values()];
  const label = ({ name, version }: Package): string => `${name} ${version}`;
  const installer = findUv(inventory) ? "uv" : "pip";
  const words = request.query?.split(/[\s,]+/).filter(Boolean);
  const chosen = all.filter(({ name }) => !words || words.some((word) => name.includes(word)));
  const { items, more } = pageOf(chosen, request, 100);
  const asksForPackages = words || request.limit !== undefined || request.offset !== undefined;
  const torch = all.filter(({ name }) => isTorchFamily(name) && !name.startsWith("nvidia-"));
  const named = packs.map((pack) => labelOf(pack) + (pack.enabled ? "" : " (disabled)"));
  const text = asksForPackages
    ? lines(`${chosen.length} of ${all.length} packages: ${items.map(label).join(", ") || "none"}`, more)
    : lines(
        `${root}: Python ${version} (${kind}) at ${python}; installs with ${installer}.`,
        `PyTorch build: ${listSome(torch.map(label)) || "none"}.`,
        `${all.length} packages; pass query or offset 0 to list them.`,
        `${packs.length} packs${packs.length ? `: ${listSome(named, 40)}. comfyui_find_extensions says which loaded` : ""}.`,
      );
  return {
    text: lines(text, wrongPython(relation, inventory), await journal.warning()),
    data: { root, python, version, kind, installer, packages: asksForPackages ? items : all, packs },
  };
}
