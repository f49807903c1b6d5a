import type { Context } from "../../../services/context.ts";
import type { InstallPlan } from "../../install/plan.ts";
import type { NodePackName } from "../../needs/claims.ts";
import type { NodePackNeed } from "../../needs/node-packs.ts";
import { type Detail, type Item, mark } from "../item.ts";

export type Installer = { by: "local"; plan: InstallPlan } | { by: "manager"; version: string };

export interface Installation {
  installer: Installer;
  /** Sets the state of each item that it covers. */
  run(context: Context): Promise<void>;
  /** Settles the items that waited for a restart, once that has happened. */
  confirm?(context: Context): Promise<void>;
}

export interface Entry {
  need: NodePackNeed;
  item: Item;
}

export interface Copy extends NodePackName {
  folder: string;
  enabled: boolean;
}

export function isIn(copies: Copy[], { id, repository, version }: NodePackName): boolean {
  const lower = (...names: (string | undefined)[]): string[] => names.flatMap((name) => name?.toLowerCase() ?? []);
  const wanted = lower(id, repository);
  return copies.some(
    (copy) =>
      copy.enabled &&
      (!version || version === copy.version) &&
      lower(copy.id, copy.repository, copy.folder).some((name) => wanted.includes(name)),
  );
}

export const isPlanned = ({ item }: Entry): boolean => item.state === "planned";

export const awaitsRestart = ({ detail }: Item): boolean => detail?.kind === "awaits_restart";

export function leaveToUser(
  { need, item }: Entry,
  cause: Extract<Detail, { kind: "manual_node_pack" }>["cause"],
): void {
  mark(item, "unresolved", { kind: "manual_node_pack", need, cause });
}

export function checkInstalled({ need, item }: Entry, copies: Copy[], from: "disk" | "manager"): void {
  if (isIn(copies, need)) item.state = "installed";
  else mark(item, "failed", { kind: "absent_after_install", from });
}
