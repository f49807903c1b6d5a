import { findManager } from "../../../services/comfy/manager.ts";
import type { Context } from "../../../services/context.ts";
import { requireServersInstall } from "../../install/relation.ts";
import { type NodePackNeed, nodePackLabel } from "../../needs/node-packs.ts";
import type { Item } from "../item.ts";
import { type Entry, type Installation, isIn, isPlanned, leaveToUser } from "./entry.ts";
import { localCopies, planLocally } from "./local.ts";
import { managedCopies, planManaged } from "./managed.ts";

export interface NodePackPlan {
  items: Item[];
  /** Absent if no item can be installed from here. */
  installation?: Installation;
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
