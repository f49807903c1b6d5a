// Bringing the install back to a checkpoint: the one engine behind a restore and the rollback of a failed install.

import { messageOf } from "../../base/errors.ts";
import { lines, listSome } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Checkpoint } from "./checkpoints.ts";
import type { Local } from "./local.ts";
import { type NodePackFix, planNodePackRestore } from "./node-pack/restore.ts";
import { listNodePacks } from "./node-packs.ts";
import { pinOf } from "./python/installer.ts";
import { byName, type Change, changesBetween, readInventory } from "./python/inventory.ts";
import { describeGap, type PackageSteps, planPackageRestore, restorePackages } from "./python/restore.ts";
import { buildTag, isTorchFamily } from "./python/rules.ts";

export interface RevertPlan extends PackageSteps {
  fixes: NodePackFix[];
}

export interface Reverted {
  /** As measured afterwards. */
  packages: Change[];
  packs: string[];
  /** What could not be put back, and why. */
  failed: string[];
}

export async function planRevert(target: Checkpoint, local: Local): Promise<RevertPlan> {
  const unfinished = await local.journal.read();
  return {
    ...planPackageRestore(local.inventory.packages, byName(target.packages), unfinished?.pins),
    fixes: await planNodePackRestore(target, local, Boolean(unfinished)),
  };
}

/** Cannot be cancelled, since half a restore is worse than either end. `before` keeps the pack files that it replaces. */
export async function revert(
  target: Checkpoint,
  local: Local,
  caller: Context,
  before?: Checkpoint,
): Promise<Reverted> {
  const context = { ...caller, signal: new AbortController().signal };
  const { journal } = local;
  const { python } = local.inventory;
  context.progress({ message: `Restoring ${target.id}` });
  await journal.settle(local.inventory);
  const inventory = await readInventory(python);
  const { changes, held, fixes } = await planRevert(target, {
    ...local,
    inventory,
    packs: await listNodePacks(context),
  });

  await journal.begin(`restoring ${target.id}`, target.id);
  const result: Reverted = { packages: [], packs: [], failed: [...held] };
  try {
    for (const { text, apply } of fixes) {
      await apply(before, context).then(
        (notes) => result.packs.push(Array.isArray(notes) && notes.length ? `${text} (${listSome(notes, 3)})` : text),
        (error: unknown) => result.failed.push(`could not ${text}: ${messageOf(error)}`),
      );
    }
    const pins = changes.filter(({ to }) => to).map(pinOf);
    const work = (): Promise<void> => restorePackages(changes, byName(target.packages), journal.installer(inventory));
    await journal.installing(pins, inventory, work);
    const { packages } = await readInventory(python);
    result.packages = changesBetween(local.inventory.packages, packages);
    const missed = changes.filter(({ name, to }) => packages.get(name)?.version !== to);
    result.failed.push(...missed.map((change) => `${describeGap(change)}: ${adviceOn(change)}`));
  } catch (error) {
    await journal.abandon();
    throw error;
  }
  await journal.end();
  return result;
}

function adviceOn({ name, to }: Change): string {
  const tag = to && isTorchFamily(name) && buildTag(to);
  if (tag) return `install ${name}==${to} with --index-url https://download.pytorch.org/whl/${tag}`;
  return to ? "the installer could not get that version" : "the installer could not remove it";
}

export function describeFailures(heading: string, failed: string[]): string | undefined {
  const items = failed.map((each) => `- ${each}`);
  return failed.length ? lines(heading, listSome(items, 12, "\n")) : undefined;
}
