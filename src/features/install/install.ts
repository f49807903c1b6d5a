// Installing, updating and repairing node packs: plan, check, checkpoint, apply, measure; and roll back on any failure.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { explain, type FailureCode, failureCodeOf, Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { listSome } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Checkpoint } from "./checkpoints.ts";
import { exclusively } from "./journal.ts";
import { type Local, readForChange } from "./local.ts";
import { findRoot } from "./locate.ts";
import { copyRelease, editedFiles, type FileNote, replaceRelease } from "./node-pack/files.ts";
import { type NodePackRequest, type NodePackStep, planNodePack, publishedFiles } from "./node-pack/steps.ts";
import { moveNodePack, placeFor } from "./node-pack/toggle.ts";
import { listNodePacks, type NodePack } from "./node-packs.ts";
import { lastLines } from "./program.ts";
import { pinOf } from "./python/installer.ts";
import { type Change, changesBetween, readInventory } from "./python/inventory.ts";
import { type PackagePlan, planPackages } from "./python/plan.ts";
import { describeChanges } from "./python/rules.ts";
import type { Relation } from "./relation.ts";
import { type Reverted, revert } from "./revert.ts";

/** Plain data, so that it can pass through a task's record. */
export interface InstallPlan {
  root: string;
  python: string;
  /** What consent is given to. */
  subject: unknown;
  empty: boolean;
  requests: NodePackRequest[];
  steps: NodePackStep[];
  packages: PackagePlan;
}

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

/** Changes nothing in the install, and runs none of a node pack's code. Refuses a plan that breaks a rule. */
export async function planInstall(requests: NodePackRequest[], context: Context): Promise<InstallPlan> {
  const local = await readForChange(context);
  const plan = await draftInstall(local, requests, context);
  requireAllowed(plan.steps, plan.packages, local);
  return plan;
}

/** The plan, whatever its verdict. */
export async function draftInstall(local: Local, requests: NodePackRequest[], context: Context): Promise<InstallPlan> {
  await local.journal.requireClean();
  const byId = new Map<string, NodePackStep>();
  for (const request of requests) {
    const step = await planNodePack(request, local, context);
    const place = placeOf(step, local);
    if (!step.present && existsSync(place))
      throw new Refusal("already_exists", `Cannot install ${step.id}: ${place} is in the way.`);
    byId.set(step.id.toLowerCase(), step);
  }
  const steps = [...byId.values()];
  const packages = await planPackages(wantedBy(steps), local, context);
  const touchesNodePacks = steps.some(({ release, enable }) => release || enable);
  const empty = !touchesNodePacks && packages.verdict === "safe" && !packages.changes.length;
  const place = { root: local.root, python: local.inventory.python };
  const actions = steps.map(({ id, action, present, release, enable }) => [
    id,
    action,
    present?.version,
    release?.version,
    release?.publisher,
    release?.status === "flagged",
    enable,
  ]);
  return { ...place, subject: [place, actions, packages.verdict, packages.changes], empty, requests, steps, packages };
}

function wantedBy(steps: NodePackStep[]): string[] {
  return steps.flatMap(({ wanted }) => wanted);
}

function requireAllowed(steps: NodePackStep[], { verdict, why, changes }: PackagePlan, { relation }: Local): void {
  const fault = verdict === "refused" ? why : whyLocked(changes, relation, process.platform);
  if (fault)
    throw new Refusal("not_allowed", `Refused ${listSome(steps.map(({ id }) => id))}; nothing was changed. ${fault}`);
}

/** Windows does not let go of a library that is loaded, so replacing one stops halfway. */
export function whyLocked(changes: Change[], { state }: Relation, platform: NodeJS.Platform): string | undefined {
  const replaced = changes.filter(({ from }) => from).map(({ name }) => name);
  if (platform !== "win32" || state !== "here" || !replaced.length) return undefined;
  return `It would replace ${listSome(replaced)}, which Windows cannot do while ComfyUI runs. Stop ComfyUI first.`;
}

function placeOf({ id, present }: NodePackStep, { root }: Local): string {
  return present?.path ?? join(root, "custom_nodes", id);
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
