// Restoring a checkpoint at the user's request: plan, check, take another checkpoint, revert.

import { explain, Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { requireOnline } from "../../base/net/offline.ts";
import type { Context } from "../../services/context.ts";
import { type Checkpoint, type CheckpointSummary, findCheckpoint, summaryOf } from "./checkpoints.ts";
import { exclusively } from "./journal.ts";
import { type Local, readForChange } from "./local.ts";
import { findRoot } from "./locate.ts";
import type { NodePackFix } from "./node-pack/restore.ts";
import { type JobsAtRisk, jobsAtRisk, PATIENT_SECONDS, type Started, startComfy, stopOurs } from "./process/control.ts";
import type { Launch } from "./process/record.ts";
import type { Change } from "./python/inventory.ts";
import type { PackageGap } from "./python/restore.ts";
import type { Relation } from "./relation.ts";
import { planRevert, type Reverted, revert } from "./revert.ts";

export interface RestorePlan {
  target: CheckpointSummary;
  fixes: NodePackFix[];
  changes: Change[];
  held: PackageGap[];
  /** The title of a change that did not finish, which the restore clears up. */
  unfinished?: string;
  /** ComfyUI is stopped for the restore, and started again. */
  stopsComfy: boolean;
  jobs?: JobsAtRisk;
  empty: boolean;
  /** What consent is given to. */
  subject: unknown;
}

export interface Restored extends Reverted {
  target: string;
  /** The checkpoint that undoes it. */
  before: string;
  relation: Relation;
  /** How starting ComfyUI again went, where the restore stopped it. */
  started?: Started;
  startError?: string;
}

export async function createCheckpoint(label: string | undefined, context: Context): Promise<CheckpointSummary> {
  return exclusively(await findRoot(context), async () => {
    const { checkpoints, inventory, nodePacks } = await readForChange(context);
    return summaryOf(await checkpoints.create(inventory, nodePacks, { label, automatic: false }));
  });
}

export async function planRestore(name: string, context: Context): Promise<RestorePlan> {
  const target = await findCheckpoint(name, context);
  return planFrom(await readForChange(context), target, context);
}

async function planFrom(local: Local, target: Checkpoint, context: Context): Promise<RestorePlan> {
  const { inventory, relation, journal } = local;
  if (target.python.path !== inventory.python) {
    throw new Refusal(
      "conflict",
      `${target.id} records ${target.python.path}, not ${inventory.python}. Check COMFYUI_PYTHON.`,
    );
  }
  const [{ changes, held, fixes }, unfinished] = await Promise.all([planRevert(target, local), journal.read()]);
  if (changes.some(({ to }) => to) || unfinished?.pins?.length) requireOnline(context.settings, "the package index");
  const stopsComfy = relation.state === "here" && Boolean(changes.length || unfinished?.pins?.length);
  if (stopsComfy && !relation.ours) {
    throw new Refusal(
      "busy",
      "ComfyUI is running on the packages that this would change. Ask the user to close it first.",
    );
  }
  const jobs = stopsComfy ? await jobsAtRisk(context) : undefined;
  // An installer that outlived a crash is still changing the packages, so they cannot be part of the subject.
  const work = unfinished ? unfinished.since : [changes, fixes];
  return {
    target: summaryOf(target),
    fixes,
    changes,
    held,
    unfinished: unfinished?.title,
    stopsComfy,
    jobs,
    empty: !changes.length && !fixes.length && !unfinished,
    subject: [target.id, work, stopsComfy, Boolean(jobs)],
  };
}

/** Asks no consent: the caller has it for `agreed.subject`. */
export async function restore(agreed: RestorePlan, context: Context): Promise<Restored> {
  let stopped: Launch | undefined;
  const restored = await exclusively(await findRoot(context), async (): Promise<Restored> => {
    const local = await readForChange(context);
    const target = await local.checkpoints.get(agreed.target.id);
    if (stringifyJson((await planFrom(local, target, context)).subject) !== stringifyJson(agreed.subject)) {
      throw new Refusal(
        "conflict",
        "The install or the queue has changed since the plan. Nothing was done; ask again.",
      );
    }
    const about = { label: `before restoring ${target.id}`, automatic: true };
    const before = await local.checkpoints.create(local.inventory, local.nodePacks, about);
    if (agreed.stopsComfy) stopped = await stopOurs(context);
    return {
      ...(await revert(target, local, context, before)),
      target: target.id,
      before: before.id,
      relation: local.relation,
    };
  });
  if (!stopped) return restored;
  // Like the restore itself, this is not cancelled: ComfyUI was running before it.
  const uncancelled = { ...context, signal: new AbortController().signal };
  return startComfy(uncancelled, { replaces: stopped, timeout: PATIENT_SECONDS }).then(
    (started) => ({ ...restored, started }),
    (error: unknown) => ({ ...restored, startError: explain(error) }),
  );
}
