// One plan for all that a workflow or manifest lacks.
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { quoteName } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { missingModels, missingNodePacks, type Needs } from "../needs/find.ts";
import { adviseOnMemory, type MemoryAdvice } from "../needs/memory.ts";
import { modelPath } from "../needs/models.ts";
import { nodePackLabel } from "../needs/node-packs.ts";
import type { Item } from "./item.ts";
import { type ModelPlan, planModels } from "./models.ts";
import { type NodePackPlan, planNodePacks } from "./node-packs/index.ts";
import { needsOf, type Subject } from "./subject.ts";

export interface ProvisionRequest {
  subject: Subject;
  nodePacksOnly?: boolean;
  /** Also what only switched-off nodes lack. */
  includeInactive?: boolean;
}

export interface Plan {
  needs: Needs;
  nodePacks: NodePackPlan;
  models: ModelPlan;
  items: Item[];
  /** A node pack is about to be installed, or is installed and its nodes have not loaded. */
  restart: boolean;
  memory?: MemoryAdvice;
}

export async function makePlan(
  { subject, nodePacksOnly, includeInactive }: ProvisionRequest,
  context: Context,
): Promise<Plan> {
  const found = await needsOf(subject, context);
  const needs = nodePacksOnly ? { ...found, models: [], inputs: [] } : found;
  const missing = missingNodePacks(needs, includeInactive);
  const nodePacks = await planNodePacks(missing, context);
  const isUnloaded = missing.some(({ types }, at) => types.length && nodePacks.items[at]?.state === "present");
  const restart = nodePacks.installation !== undefined || isUnloaded;
  const models = await planModels(missingModels(needs, includeInactive), restart, context);

  const present = (kind: Item["kind"], names: string[]): Item[] =>
    names.map((name) => ({ kind, name, state: "present" }));
  const packages = [...(subject.manifest?.pip ?? []), ...(subject.manifest?.apt ?? [])];
  const items = [
    ...nodePacks.items,
    ...models.items,
    ...present("pack", needs.packs.filter(({ state }) => state === "installed").map(nodePackLabel)),
    ...present("model", needs.models.filter((model) => model.present && !model.inactive).map(modelPath)),
    ...packages.map(
      (name): Item => ({
        kind: "package",
        name: quoteName(name),
        state: "unresolved",
        detail: { kind: "manual_package" },
      }),
    ),
  ];
  return { needs, nodePacks, models, items, restart, memory: await adviseOnMemory(needs.models, context) };
}

/** What consent is given to: all that would be done, and nothing that drifts, such as free disk. */
export function digestOf({ nodePacks, models, restart }: Plan, { comfy }: Context): string {
  const installer = nodePacks.installation?.installer;
  const planned = nodePacks.items.filter(({ state }) => state === "planned");
  const files = models.downloads.map(({ download: { folder, name, remote } }) => [
    folder,
    name,
    remote.url.href,
    remote.sha256,
    remote.size,
  ]);
  const local = installer?.by === "local" ? installer.plan.subject : undefined;
  return sha256(stringifyJson([comfy.server.key, planned, local, files, restart]));
}
