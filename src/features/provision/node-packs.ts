// The node packs of a plan: into the local install where there is one, else through ComfyUI-Manager.

import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../services/comfy/http.ts";
import { findManager, type Manager } from "../../services/comfy/manager.ts";
import type { Context } from "../../services/context.ts";
import { repositoryOf } from "../../services/hubs/github.ts";
import { Registry } from "../../services/hubs/registry.ts";
import { applyInstall, planInstall } from "../install/install.ts";
import { listNodePacks } from "../install/node-packs.ts";
import { NO_WAY } from "../models/download/plan.ts";
import type { PackName } from "../needs/claims.ts";
import { describeRivals } from "../needs/describe.ts";
import { type PackNeed, packLabel, packNamed, registryIdOf } from "../needs/node-packs.ts";
import { fail, type Item } from "./item.ts";

export interface NodePackPlan {
  items: Item[];
  /** For the person, beside the items. */
  text?: string;
  /** What consent is given to, beside the items. */
  subject?: unknown;
  install?(context: Context): Promise<void>;
}

interface Entry {
  need: PackNeed;
  item: Item;
}

interface Copy extends PackName {
  folder: string;
  enabled: boolean;
}

function isIn(copies: Copy[], { id, repository, version }: PackName): boolean {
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
  return (await listNodePacks(context)).map((pack) => ({ ...pack, repository: repositoryOf(pack.repository) }));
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

function leaveToUser({ need, item }: Entry, why: string): void {
  const how = need.repository
    ? `Clone https://github.com/${need.repository} into custom_nodes`
    : `Unpack https://registry.comfy.org/nodes/${need.id} into custom_nodes`;
  Object.assign(item, {
    state: "unresolved",
    detail: `${why}. ${how}, install its requirements.txt and restart ComfyUI.`,
  });
}

const isPlanned = ({ item }: Entry): boolean => item.state === "planned";

function confirm({ need, item }: Entry, copies: Copy[], cause: string): void {
  Object.assign(item, isIn(copies, need) ? { state: "installed" } : { state: "failed", detail: cause });
}

async function planLocally(entries: Entry[], context: Context): Promise<Omit<NodePackPlan, "items">> {
  const registry = new Registry(context.settings, context.signal);
  const attempt = (some: Entry[]) =>
    planInstall(
      some.map(({ need }) => ({ id: need.id as string, version: need.version })),
      context,
    );
  for (const entry of entries) {
    entry.need.id = await registryIdOf(entry.need, registry).catch((error) => fail(entry.item, error, context.signal));
    if (!entry.need.id && isPlanned(entry)) leaveToUser(entry, "It is not in the Comfy Registry");
  }
  const wanted = entries.filter(isPlanned);
  if (wanted.length === 0) return {};
  let plan = await attempt(wanted).catch(() => undefined);
  // One refused pack must not hold up the rest, so they join one by one.
  const accepted = plan ? wanted : [];
  for (const entry of plan ? [] : wanted) {
    plan = (await attempt([...accepted, entry]).catch((error) => fail(entry.item, error, context.signal))) ?? plan;
    if (isPlanned(entry)) accepted.push(entry);
  }
  const agreed = plan;
  if (!agreed) return {};
  const install = async (inner: Context): Promise<void> => {
    try {
      await applyInstall(agreed, inner);
      const copies = await localCopies(inner);
      for (const entry of accepted) confirm(entry, copies, "It is not in custom_nodes after the install.");
    } catch (error) {
      for (const { item } of accepted) fail(item, error, inner.signal);
    }
  };
  return { text: agreed.text, subject: agreed.subject, install };
}

/** The Registry's word keeps a flagged release out. Where it cannot be reached from here, Manager chooses. */
async function targetOf(need: PackNeed, registry: Registry): Promise<PackName> {
  try {
    const id = await registryIdOf(need, registry);
    if (!id) return need;
    const { pack, release } = await registry.release(id, need.version);
    return { ...need, id: pack.id, version: release.version };
  } catch (error) {
    if (error instanceof Unreachable) return need;
    throw error;
  }
}

async function planManaged(entries: Entry[], manager: Manager, context: Context): Promise<Omit<NodePackPlan, "items">> {
  const registry = new Registry(context.settings, context.signal);
  // Manager finds a git pack by its repository's name alone, so the whole address has to be on its list.
  const keys = entries.some(({ need }) => !need.id) ? Object.keys(await manager.mappings()) : [];
  const listed = new Set(keys.map((key) => packNamed(key)?.repository?.toLowerCase()));
  const targets = new Map<Entry, PackName>();
  await Promise.all(
    entries.map(async (entry) => {
      const target = await targetOf(entry.need, registry).catch((error) => fail(entry.item, error, context.signal));
      if (!target) return;
      if (!target.id && !listed.has(target.repository?.toLowerCase()))
        return leaveToUser(entry, "Neither the Comfy Registry nor ComfyUI-Manager lists it");
      entry.need.id = target.id;
      const version = target.id ? `version ${target.version ?? "latest"}` : "newest commit";
      entry.item.detail = [version, entry.item.detail].filter(Boolean).join("; ");
      targets.set(entry, target);
    }),
  );
  if (targets.size === 0) return {};
  const install = async (inner: Context): Promise<void> => {
    for (const [entry, { id, version, repository }] of targets) {
      inner.progress({ message: `ComfyUI-Manager is installing ${entry.item.name}` });
      try {
        const address = repository && `https://github.com/${repository}`;
        const complaint = await manager.installPack({ id, version, repository: address }, inner.signal);
        const copies = await managedCopies(manager);
        // A pack whose requirements failed is on the list all the same.
        if (complaint) throw new Refusal("failed", `ComfyUI-Manager did not install it. ${complaint}`);
        confirm(
          entry,
          copies,
          "ComfyUI-Manager finished, but does not list it as installed. comfyui_logs may say why.",
        );
      } catch (error) {
        fail(entry.item, error, inner.signal);
      }
    }
  };
  return {
    text: `ComfyUI-Manager ${manager.version} installs the packs. A pack's code runs with ComfyUI's rights.`,
    install,
  };
}

export async function planNodePacks(needs: PackNeed[], context: Context): Promise<NodePackPlan> {
  if (needs.length === 0) return { items: [] };
  const isLocal = context.settings.COMFYUI_ROOT !== undefined;
  const manager = isLocal ? undefined : await findManager(context.comfy.http);
  const copies = isLocal ? await localCopies(context) : manager ? await managedCopies(manager) : [];
  const entries = needs.map((need): Entry => {
    const name = packLabel(need) + (need.version ? `@${need.version}` : "");
    const state = isIn(copies, need) ? "present" : "planned";
    return { need: { ...need }, item: { kind: "pack", name, state, detail: describeRivals(need) } };
  });
  const [items, absent] = [entries.map(({ item }) => item), entries.filter(isPlanned)];
  if (isLocal) return { items, ...(await planLocally(absent, context)) };
  if (manager) return { items, ...(await planManaged(absent, manager, context)) };
  for (const entry of absent) leaveToUser(entry, NO_WAY);
  return { items };
}
