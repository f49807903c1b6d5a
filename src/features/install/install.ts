// Installing, updating and repairing packs: plan, check, checkpoint, apply, measure; and roll back on any failure.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { explain, Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { lines, listSome } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Checkpoint } from "./checkpoints.ts";
import { exclusively } from "./journal.ts";
import { type Local, readForChange } from "./local.ts";
import { findRoot } from "./locate.ts";
import { copyRelease, replaceRelease } from "./node-pack/files.ts";
import { type NodePackRequest, type NodePackStep, planNodePack, publishedFiles } from "./node-pack/steps.ts";
import { moveNodePack, placeFor } from "./node-pack/toggle.ts";
import { labelOf, listNodePacks } from "./node-packs.ts";
import { lastLines } from "./program.ts";
import { pinOf } from "./python/installer.ts";
import { type Change, changesBetween, readInventory } from "./python/inventory.ts";
import { describeLeftOut, describePlan, type PackagePlan, planPackages } from "./python/plan.ts";
import { describeChanges } from "./python/rules.ts";
import { describeFailures, revert } from "./revert.ts";
import { type Relation, whenFelt } from "./server.ts";

/** Plain data, so that it can pass through a task's record. */
export interface InstallPlan {
  /** For the person. */
  text: string;
  /** What consent is given to. */
  subject: unknown;
  empty: boolean;
  requests: NodePackRequest[];
  steps: NodePackStep[];
  packages: PackagePlan;
}

/** Changes nothing in the install, and runs none of a pack's code. Refuses a plan that breaks a rule. */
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
    const step = await planNodePack(request, local.packs, context);
    const place = placeOf(step, local);
    if (!step.present && existsSync(place))
      throw new Refusal("already_exists", `Cannot install ${step.id}: ${place} is in the way.`);
    byId.set(step.id, step);
  }
  const steps = [...byId.values()];
  const packages = await planPackages(wantedBy(steps), local, context);
  const touchesPacks = steps.some(({ release, enable }) => release || enable);
  const empty = !touchesPacks && packages.verdict === "safe" && !packages.changes.length;
  const { root, inventory } = local;
  return {
    text: lines(
      ...steps.map(({ text }) => text),
      steps.some(({ wanted }) => wanted.length) && describePlan(packages),
      ...caveats(steps),
      !empty &&
        packages.verdict !== "refused" &&
        `Into ${root} with ${inventory.python}, after a checkpoint. A pack's code runs with the user's rights.`,
    ),
    subject: [root, inventory.python, steps.map(({ text }) => text), packages.verdict, packages.changes],
    empty,
    requests,
    steps,
    packages,
  };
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

function caveats(steps: NodePackStep[]): (string | undefined)[] {
  const scripted = steps.filter(({ hasScript }) => hasScript).map(({ id }) => id);
  return [
    describeLeftOut({ leftOut: steps.flatMap(({ leftOut }) => leftOut) }),
    scripted.length ? `The install.py of ${listSome(scripted)} is not run.` : undefined,
  ];
}

function placeOf({ id, present }: NodePackStep, { root }: Local): string {
  return present?.path ?? join(root, "custom_nodes", id);
}

/** Asks no consent: the caller has it for `agreed.subject`. */
export async function applyInstall(agreed: InstallPlan, context: Context): Promise<Reply> {
  if (agreed.empty) return { text: lines(agreed.text, "Nothing to do."), data: { changed: false } };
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
    const checkpoint = await local.checkpoints.create(local.inventory, local.packs, {
      label: `before ${title}`,
      automatic: true,
    });
    await local.journal.begin(title, checkpoint.id);
    const reply = await perform(steps, changes, checkpoint, local, context).catch((error: unknown) =>
      rollBack(error, checkpoint, local, context),
    );
    await local.journal.end();
    await local.checkpoints.prune();
    return reply;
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
): Promise<Reply> {
  const measured = await installPackages(changes, local, context);
  const notes: string[] = [];
  for (const step of steps) {
    context.signal.throwIfAborted();
    notes.push(...(await putNodePack(step, checkpoint, local, context)).map((note) => `${step.id}: ${note}`));
  }
  const before = new Set(local.packs.map((pack) => stringifyJson(pack)));
  const packs = (await listNodePacks(context)).filter((pack) => !before.has(stringifyJson(pack)));
  return {
    text: lines(
      `Done. ${packs.length ? `Now on disk: ${packs.map((pack) => labelOf(pack) + (pack.enabled ? "" : " (disabled)")).join(", ")}. ` : ""}Packages: ${describeChanges(measured)}.`,
      listSome(notes, 8, "\n"),
      ...caveats(steps),
      `To undo it, restore checkpoint ${checkpoint.id}. ${whenFelt(local.relation, context)}`,
    ),
    data: { changed: true, checkpoint: checkpoint.id, packs, packages: measured, notes },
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
): Promise<string[]> {
  const { present, release, enable } = step;
  if (!present) {
    if (release) await copyRelease(release.folder, placeOf(step, local));
    return [];
  }
  const notes: string[] = [];
  if (release) {
    const base = await publishedFiles(present, context);
    await local.checkpoints.keepFiles(checkpoint, present);
    notes.push(...(await replaceRelease(present.path, release.folder, base)));
    if (!base) notes.push("the old release could not be fetched, so any edits to its files are only in the checkpoint");
  }
  // A disabled pack's folder is named after its version.
  const place = await placeFor({ ...present, version: release?.version ?? present.version }, enable || present.enabled);
  if ((enable || release) && place !== present.path) await moveNodePack(present, place);
  return notes;
}

async function rollBack(error: unknown, checkpoint: Checkpoint, local: Local, context: Context): Promise<never> {
  const { failed } = await revert(checkpoint, local, context).catch(async (second: unknown) => {
    await local.journal.abandon();
    return { failed: [explain(second)] };
  });
  const outcome = describeFailures(`Rolled back to ${checkpoint.id}, except:`, failed) ?? "Everything was rolled back.";
  throw new Refusal("failed", lines(context.signal.aborted ? "Cancelled." : explain(error), outcome));
}
