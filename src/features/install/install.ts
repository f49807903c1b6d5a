import { explain, type FailureCode, failureCodeOf, Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { listSome } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Checkpoint } from "./checkpoints.ts";
import { exclusively } from "./journal.ts";
import { type Local, readForChange } from "./local.ts";
import { findRoot } from "./locate.ts";
import { copyRelease, editedFiles, type FileNote, replaceRelease } from "./node-pack/files.ts";
import { type NodePackStep, publishedFiles } from "./node-pack/steps.ts";
import { moveNodePack, placeFor } from "./node-pack/toggle.ts";
import { listNodePacks, type NodePack } from "./node-packs.ts";
import { draftInstall, type InstallPlan, placeOf, requireAllowed, wantedBy } from "./plan.ts";
import { lastLines } from "./program.ts";
import { pinOf } from "./python/installer.ts";
import { type Change, changesBetween, readInventory } from "./python/inventory.ts";
import { type PackagePlan, planPackages } from "./python/plan.ts";
import { describeChanges } from "./python/rules.ts";
import type { Relation } from "./relation.ts";
import { type Reverted, revert } from "./revert.ts";

export interface Installed {
  state: "installed";
  /** The one that undoes it. */
  checkpoint: string;
  steps: NodePackStep[];
  /** Those that changed, as they are on disk now. */
  nodePacks: NodePack[];
  packages: Change[];
  notes: (FileNote & { id: string })[];
  relation: Relation;
}

export interface RolledBack {
  state: "rolled_back";
  checkpoint: string;
  /** Why the install stopped. */
  failure: { code: FailureCode; message: string };
  /** How the rollback went, or why it stopped in turn. */
  rollback: Reverted | { error: string };
}

/** Asks no consent: the caller has it for `agreed.subject`. */
export async function applyInstall(agreed: InstallPlan, context: Context): Promise<Installed | RolledBack> {
  return exclusively(await findRoot(context), async () => {
    const local = await readForChange(context);
    const { steps, subject, packages: planned } = await draftInstall(local, agreed.requests, context);
    if (stringifyJson(subject) !== stringifyJson(agreed.subject)) {
      throw new Refusal(
        "conflict",
        "The install or the Registry has changed since the plan. Nothing was done; ask again.",
      );
    }
    const changes = await finalChanges(steps, planned, local, context);

    const title = `changing ${listSome(
      steps.map(({ id }) => id),
      3,
    )}`;
    const checkpoint = await local.checkpoints.create(local.inventory, local.nodePacks, {
      label: `before ${title}`,
      automatic: true,
    });
    await local.journal.begin(title, checkpoint.id);
    const result = await perform(steps, changes, checkpoint, local, context).catch((error: unknown) =>
      rollBack(error, checkpoint, local, context),
    );
    // A rollback that broke off leaves the note, so that a later restore finishes it.
    if (result.state === "rolled_back" && "error" in result.rollback) await local.journal.abandon();
    else await local.journal.end();
    await local.checkpoints.prune();
    return result;
  });
}

/** Plans again, now with source packages. Additions may differ from what was shown; replacements may not. */
async function finalChanges(
  steps: NodePackStep[],
  shown: PackagePlan,
  local: Local,
  context: Context,
): Promise<Change[]> {
  if (shown.verdict === "safe" && !shown.changes.length) return [];
  const plan = await planPackages(wantedBy(steps), local, context, { build: true });
  if (plan.verdict === "unresolved")
    throw new Refusal("failed", `The requirements cannot be met; nothing was changed.\n${plan.why}`);
  requireAllowed(steps, plan, local);
  const agreed = new Set(shown.changes.map(pinOf));
  const more = plan.changes.filter((change) => change.from && !agreed.has(pinOf(change)));
  if (!more.length) return plan.changes;
  throw new Refusal(
    "conflict",
    `Nothing was changed: with its source packages, this would also ${describeChanges(more)}. Repeat the call to see the whole plan and agree to it.`,
  );
}

async function perform(
  steps: NodePackStep[],
  changes: Change[],
  checkpoint: Checkpoint,
  local: Local,
  context: Context,
): Promise<Installed> {
  const measured = await installPackages(changes, local, context);
  const notes: Installed["notes"] = [];
  for (const step of steps) {
    context.signal.throwIfAborted();
    notes.push(...(await putNodePack(step, checkpoint, local, context)).map((note) => ({ ...note, id: step.id })));
  }
  const before = new Set(local.nodePacks.map((nodePack) => stringifyJson(nodePack)));
  const nodePacks = (await listNodePacks(context)).filter((nodePack) => !before.has(stringifyJson(nodePack)));
  return {
    state: "installed",
    checkpoint: checkpoint.id,
    steps,
    nodePacks,
    packages: measured,
    notes,
    relation: local.relation,
  };
}

async function installPackages(changes: Change[], { journal, inventory }: Local, context: Context): Promise<Change[]> {
  if (!changes.length) return [];
  context.progress({
    message: `Installing ${listSome(
      changes.map(({ name }) => name),
      5,
    )}`,
  });
  const pins = changes.map(pinOf);
  await journal.installing(pins, inventory, async () => {
    const { ok, stderr } = await journal.installer(inventory, context.signal).install(pins);
    if (!ok) throw new Refusal("failed", `The installer failed:\n${lastLines(stderr, 5, 160)}`);
  });
  const measured = changesBetween(inventory.packages, (await readInventory(inventory.python)).packages);
  const namesOf = (all: Change[]): string => all.map(({ name }) => name).join();
  if (namesOf(measured) === namesOf(changes)) return measured;
  throw new Refusal(
    "failed",
    `The installer did not do as planned (${describeChanges(measured)}). Check its settings.`,
  );
}

async function putNodePack(
  step: NodePackStep,
  checkpoint: Checkpoint,
  local: Local,
  context: Context,
): Promise<FileNote[]> {
  const { present, release, enable } = step;
  if (!present) {
    if (release) await copyRelease(release.folder, placeOf(step, local));
    return [];
  }
  const notes: FileNote[] = [];
  if (release) {
    const base = await publishedFiles(present, context);
    await local.checkpoints.keepFiles(checkpoint, present);
    notes.push(...(await replaceRelease(present.path, release.folder, await editedFiles(present.path, base), base)));
    if (!base) {
      await local.checkpoints.exemptFromPruning(checkpoint);
      notes.push({ kind: "edits_unknown" });
    }
  }
  // A disabled node pack's folder is named after its version.
  const place = await placeFor({ ...present, version: release?.version ?? present.version }, enable || present.enabled);
  if ((enable || release) && place !== present.path) await moveNodePack(present, place);
  return notes;
}

async function rollBack(error: unknown, checkpoint: Checkpoint, local: Local, context: Context): Promise<RolledBack> {
  const rollback = await revert(checkpoint, local, context).catch((second: unknown) => ({ error: explain(second) }));
  const failure: RolledBack["failure"] = context.signal.aborted
    ? { code: "cancelled", message: "Cancelled." }
    : { code: failureCodeOf(error), message: explain(error) };
  return { state: "rolled_back", checkpoint: checkpoint.id, failure, rollback };
}
