// Bringing the install back to a checkpoint: the one engine behind a restore and the rollback of a failed install.
import { messageOf } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import type { Checkpoint } from "./checkpoints.ts";
import type { Local } from "./local.ts";
import type { FileNote } from "./node-pack/files.ts";
import { applyFix, type NodePackFix, planNodePackRestore } from "./node-pack/restore.ts";
import { listNodePacks } from "./node-packs.ts";
import { pinOf } from "./python/installer.ts";
import { byName, type Change, changesBetween, readInventory } from "./python/inventory.ts";
import { type PackageGap, type PackageSteps, planPackageRestore, restorePackages } from "./python/restore.ts";

export interface RevertPlan extends PackageSteps {
  fixes: NodePackFix[];
}

export interface Reverted {
  /** As measured afterwards. */
  packages: Change[];
  fixed: { fix: NodePackFix; notes: FileNote[] }[];
  failedFixes: { fix: NodePackFix; error: string }[];
  /** Packages that still differ from the checkpoint. */
  gaps: PackageGap[];
}

export async function planRevert(target: Checkpoint, local: Local): Promise<RevertPlan> {
  const unfinished = await local.journal.read();
  return {
    ...planPackageRestore(local.inventory.packages, byName(target.packages), unfinished?.pins),
    fixes: await planNodePackRestore(target, local, Boolean(unfinished)),
  };
}

/** Cannot be cancelled, since half a restore is worse than either end. `before` keeps the files that it replaces. */
export async function revert(
  target: Checkpoint,
  local: Local,
  caller: Context,
  before?: Checkpoint,
): Promise<Reverted> {
  const context = { ...caller, signal: new AbortController().signal };
  const { journal, checkpoints } = local;
  const { python } = local.inventory;
  context.progress({ message: `Restoring ${target.id}` });
  await journal.settle(local.inventory);
  const [inventory, nodePacks] = await Promise.all([readInventory(python), listNodePacks(context)]);
  const { changes, held, fixes } = await planRevert(target, { ...local, inventory, nodePacks });

  await journal.begin(`restoring ${target.id}`, target.id);
  const result: Reverted = { packages: [], fixed: [], failedFixes: [], gaps: [...held] };
  try {
    for (const fix of fixes) {
      await applyFix(fix, async (nodePack) => before && checkpoints.keepFiles(before, nodePack), context).then(
        (notes) => result.fixed.push({ fix, notes }),
        (error: unknown) => result.failedFixes.push({ fix, error: messageOf(error) }),
      );
    }
    const pins = changes.filter(({ to }) => to).map(pinOf);
    const work = (): Promise<void> => restorePackages(changes, byName(target.packages), journal.installer(inventory));
    await journal.installing(pins, inventory, work);
    const { packages } = await readInventory(python);
    result.packages = changesBetween(local.inventory.packages, packages);
    const missed = changes.filter(({ name, to }) => packages.get(name)?.version !== to);
    result.gaps.push(...missed.map((change): PackageGap => ({ ...change, cause: "installer" })));
  } catch (error) {
    await journal.abandon();
    throw error;
  }
  await journal.end();
  return result;
}
