// The node packs of a plan: into the local install where there is one, else through ComfyUI-Manager.
import { Unreachable } from "../../base/net/errors.ts";
import { findManager, type Manager } from "../../services/comfy/manager.ts";
import type { Context } from "../../services/context.ts";
import { repositoryOf } from "../../services/hubs/github.ts";
import { type Caveats, Registry } from "../../services/hubs/registry.ts";
import type { Machine } from "../../services/hubs/release-support.ts";
import { applyInstall, type InstallPlan, planInstall } from "../install/install.ts";
import { listNodePacks } from "../install/node-packs.ts";
import { requireServersInstall } from "../install/relation.ts";
import type { NodePackName } from "../needs/claims.ts";
import { type NodePackNeed, nodePackLabel, parseNodePackName, registryIdOf } from "../needs/node-packs.ts";
import { type Detail, fail, type Item, mark } from "./item.ts";

export type Installer = { by: "local"; plan: InstallPlan } | { by: "manager"; version: string };

interface Installation {
  installer: Installer;
  /** Sets the state of each item that it covers. */
  run(context: Context): Promise<void>;
  /** Settles the items that waited for a restart, once that has happened. */
  confirm?(context: Context): Promise<void>;
}

export interface NodePackPlan {
  items: Item[];
  /** Absent if no item can be installed from here. */
  installation?: Installation;
}

interface Entry {
  need: NodePackNeed;
  item: Item;
}

interface Copy extends NodePackName {
  folder: string;
  enabled: boolean;
}

export async function planNodePacks(needs: NodePackNeed[], context: Context): Promise<NodePackPlan> {
  if (needs.length === 0) return { items: [] };
  const isLocal = context.comfy.server.install.root !== undefined;
  if (isLocal) await requireServersInstall(context);
  const manager = isLocal ? undefined : await findManager(context.comfy.http);
  const copies = isLocal ? await localCopies(context) : manager ? await managedCopies(manager) : [];
  const entries = needs.map((need): Entry => {
    const name = nodePackLabel(need) + (need.version ? `@${need.version}` : "");
    const state = isIn(copies, need) ? "present" : "planned";
    return { need: { ...need }, item: { kind: "pack", name, state, detail: { kind: "node_pack", need } } };
  });
  const [items, absent] = [entries.map(({ item }) => item), entries.filter(isPlanned)];
  if (isLocal) return { items, installation: await planLocally(absent, context) };
  if (manager) return { items, installation: await planManaged(absent, manager, context) };
  for (const entry of absent) leaveToUser(entry, "no_installer");
  return { items };
}

function isIn(copies: Copy[], { id, repository, version }: NodePackName): boolean {
  const lower = (...names: (string | undefined)[]): string[] => names.flatMap((name) => name?.toLowerCase() ?? []);
  const wanted = lower(id, repository);
  return copies.some(
    (copy) =>
      copy.enabled &&
      (!version || version === copy.version) &&
      lower(copy.id, copy.repository, copy.folder).some((name) => wanted.includes(name)),
  );
}

async function localCopies(context: Context): Promise<Copy[]> {
  return (await listNodePacks(context)).map((copy) => ({ ...copy, repository: repositoryOf(copy.repository) }));
}

async function managedCopies(manager: Manager): Promise<Copy[]> {
  return (await manager.installed()).map(({ cnr_id, aux_id, ver, folder, enabled }) => ({
    id: cnr_id ?? undefined,
    repository: aux_id ?? undefined,
    version: ver,
    folder,
    enabled,
  }));
}

const isPlanned = ({ item }: Entry): boolean => item.state === "planned";

export const awaitsRestart = ({ detail }: Item): boolean => detail?.kind === "awaits_restart";

function leaveToUser({ need, item }: Entry, cause: Extract<Detail, { kind: "manual_node_pack" }>["cause"]): void {
  mark(item, "unresolved", { kind: "manual_node_pack", need, cause });
}

function checkInstalled({ need, item }: Entry, copies: Copy[], from: "disk" | "manager"): void {
  if (isIn(copies, need)) item.state = "installed";
  else mark(item, "failed", { kind: "absent_after_install", from });
}

async function planLocally(entries: Entry[], context: Context): Promise<Installation | undefined> {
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

/** Asking the Registry keeps a flagged release out. Where it cannot be reached from here, Manager chooses. */
async function targetOf(
  need: NodePackNeed,
  registry: Registry,
  machine: Machine,
): Promise<NodePackName & { caveats?: Caveats }> {
  try {
    const id = await registryIdOf(need, registry);
    if (!id) return need;
    const { pack, release, caveats } = await registry.release(id, need.version, machine);
    return { ...need, id: pack.id, version: release.version, caveats };
  } catch (error) {
    if (error instanceof Unreachable) return need;
    throw error;
  }
}

async function planManaged(entries: Entry[], manager: Manager, context: Context): Promise<Installation | undefined> {
  const registry = new Registry(context.settings, context.signal);
  // Manager finds a git checkout by its repository's name alone, so the whole address has to be on its list.
  const keys = entries.some(({ need }) => !need.id) ? Object.keys(await manager.mappings()) : [];
  const listed = new Set(keys.map((key) => parseNodePackName(key)?.repository?.toLowerCase()));
  const system = (await context.comfy.stats())?.system;
  const machine = { os: system?.os, torch: system?.pytorch_version, comfyui: system?.comfyui_version };
  const targets = new Map<Entry, NodePackName>();
  await Promise.all(
    entries.map(async (entry) => {
      const { need, item } = entry;
      const target = await targetOf(need, registry, machine).catch((error) => fail(item, error, context.signal));
      if (!target) return;
      if (!target.id && !listed.has(target.repository?.toLowerCase())) return leaveToUser(entry, "not_listed");
      need.id = target.id;
      item.detail = {
        kind: "node_pack",
        need,
        release: target.id ? (target.version ?? "latest") : "newest_commit",
        caveats: target.caveats,
      };
      targets.set(entry, target);
    }),
  );
  if (targets.size === 0) return undefined;
  return {
    installer: { by: "manager", version: manager.version },
    async run(worker) {
      for (const [entry, target] of targets)
        await installManaged(entry, target, manager, worker).catch((error) => fail(entry.item, error, worker.signal));
    },
    async confirm({ signal }) {
      for (const entry of entries.filter(({ item }) => awaitsRestart(item))) {
        entry.item.detail = undefined;
        await managedCopies(manager).then(
          (copies) => checkInstalled(entry, copies, "manager"),
          (error) => fail(entry.item, error, signal),
        );
      }
    },
  };
}

async function installManaged(
  entry: Entry,
  { id, version, repository }: NodePackName,
  manager: Manager,
  context: Context,
): Promise<void> {
  context.progress({ message: `ComfyUI-Manager is installing ${entry.item.name}` });
  const address = repository && `https://github.com/${repository}`;
  const complaint = await manager.installPack({ id, version, repository: address }, context);
  const copies = await managedCopies(manager);
  if (complaint)
    return mark(entry.item, "failed", { kind: "manager_complaint", complaint, isOnDisk: isIn(copies, entry.need) });
  // Manager only books a change of version, and makes it as ComfyUI starts.
  const isBooked = !isIn(copies, entry.need) && isIn(copies, { ...entry.need, version: undefined });
  if (isBooked) mark(entry.item, "unresolved", { kind: "awaits_restart" });
  else checkInstalled(entry, copies, "manager");
}
