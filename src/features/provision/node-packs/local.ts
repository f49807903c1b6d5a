import type { Context } from "../../../services/context.ts";
import { repositoryOf } from "../../../services/hubs/github.ts";
import { Registry } from "../../../services/hubs/registry.ts";
import { applyInstall } from "../../install/install.ts";
import { listNodePacks } from "../../install/node-packs.ts";
import { type InstallPlan, planInstall } from "../../install/plan.ts";
import { registryIdOf } from "../../needs/node-packs.ts";
import { fail, mark } from "../item.ts";
import { type Copy, checkInstalled, type Entry, type Installation, isPlanned, leaveToUser } from "./entry.ts";

export async function localCopies(context: Context): Promise<Copy[]> {
  return (await listNodePacks(context)).map((copy) => ({ ...copy, repository: repositoryOf(copy.repository) }));
}

export async function planLocally(entries: Entry[], context: Context): Promise<Installation | undefined> {
  const registry = new Registry(context.settings, context.signal);
  for (const entry of entries) {
    entry.need.id = await registryIdOf(entry.need, registry).catch((error) => fail(entry.item, error, context.signal));
    if (!entry.need.id && isPlanned(entry)) leaveToUser(entry, "not_in_registry");
  }
  const plan = await planAllowed(entries.filter(isPlanned), context);
  if (!plan) return undefined;
  const accepted = entries.filter(isPlanned);
  return { installer: { by: "local", plan }, run: (worker) => installLocally(plan, accepted, worker) };
}

/** A plan for as many of the entries as can go together. The others are marked as failed. */
async function planAllowed(entries: Entry[], context: Context): Promise<InstallPlan | undefined> {
  if (entries.length === 0) return undefined;
  const planFor = (some: Entry[]): Promise<InstallPlan> =>
    planInstall(
      some.map(({ need }) => ({ id: need.id as string, version: need.version })),
      context,
    );
  const whole = await planFor(entries).catch(() => undefined);
  if (whole) return whole;

  // One refused node pack must not hold up the rest. Adding them one by one shows which it is.
  const accepted: Entry[] = [];
  let plan: InstallPlan | undefined;
  for (const entry of entries) {
    try {
      plan = await planFor([...accepted, entry]);
      accepted.push(entry);
    } catch (error) {
      fail(entry.item, error, context.signal);
    }
  }
  return plan;
}

async function installLocally(plan: InstallPlan, entries: Entry[], context: Context): Promise<void> {
  try {
    const result = plan.empty ? undefined : await applyInstall(plan, context);
    context.signal.throwIfAborted();
    const copies = await localCopies(context);
    for (const entry of entries) {
      if (result?.state === "rolled_back") mark(entry.item, "failed", { kind: "rolled_back", result });
      else checkInstalled(entry, copies, "disk");
    }
  } catch (error) {
    for (const { item } of entries) fail(item, error, context.signal);
  }
}
