// Installing a plan's node packs through ComfyUI-Manager.
import { Unreachable } from "../../../base/net/errors.ts";
import type { Manager } from "../../../services/comfy/manager.ts";
import type { Context } from "../../../services/context.ts";
import { type Caveats, Registry } from "../../../services/hubs/registry.ts";
import type { Machine } from "../../../services/hubs/release-support.ts";
import type { NodePackName } from "../../needs/claims.ts";
import { type NodePackNeed, parseNodePackName, registryIdOf } from "../../needs/node-packs.ts";
import { fail, mark } from "../item.ts";
import { awaitsRestart, type Copy, checkInstalled, type Entry, type Installation, isIn, leaveToUser } from "./entry.ts";

export async function managedCopies(manager: Manager): Promise<Copy[]> {
  return (await manager.installed()).map(({ cnr_id, aux_id, ver, folder, enabled }) => ({
    id: cnr_id ?? undefined,
    repository: aux_id ?? undefined,
    version: ver,
    folder,
    enabled,
  }));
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

export async function planManaged(
  entries: Entry[],
  manager: Manager,
  context: Context,
): Promise<Installation | undefined> {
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
