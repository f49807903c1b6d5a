// env_checkpoint.

import { messageOf, Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { lines, listSome, pageOf, quote } from "../../base/text.ts";
import { installBar, requireConsent } from "../../services/consent/consent.ts";
import type { Context, Reply } from "../../services/context.ts";
import { startTask, waitForTask } from "../../services/work/tasks.ts";
import { type Checkpoint, Checkpoints } from "./checkpoints.ts";
import { exclusively, Journal } from "./journal.ts";
import { type Local, readForChange } from "./local.ts";
import { findRoot } from "./locate.ts";
import { queuedJobs, startComfy, stopOurs } from "./process/control.ts";
import { describeChanges } from "./python/rules.ts";
import { describeFailures, planRevert, revert } from "./revert.ts";
import { whenFelt } from "./server.ts";

export interface CheckpointRequest {
  action?: "create" | "list" | "restore" | "delete";
  id?: string;
  label?: string;
  offset?: number;
  confirm?: string;
  task?: string;
}

interface RestorePlan {
  text: string;
  subject: unknown;
  held: string[];
  empty: boolean;
  stopsComfy: boolean;
}

export async function envCheckpoint(request: CheckpointRequest, context: Context): Promise<Reply> {
  const { action = "list", id, label, task } = request;
  if (task) return waitForTask(task, context);
  const root = await findRoot(context);
  const checkpoints = new Checkpoints(root, context.state);
  const journal = new Journal(root, context.state);
  if (action === "create") return exclusively(root, () => create(label, context));
  if (action === "list") {
    const { items, more } = pageOf(await checkpoints.list(), request, 20);
    return {
      text: lines(await journal.warning(), ...items.map(describe), more) || "No checkpoints yet.",
      data: { checkpoints: items.map(({ id, created, label, automatic }) => ({ id, created, label, automatic })) },
    };
  }
  const name = id ?? label;
  if (!name)
    throw new Refusal("invalid_argument", `Give the id of the checkpoint to ${action}; action list shows them.`);
  const target = await checkpoints.get(name);
  if (action === "restore") return restore(target, request.confirm, root, context);
  return exclusively(root, async () => {
    await checkpoints.delete(target.id);
    if ((await journal.read())?.checkpoint === target.id) await journal.end();
    return { text: `Deleted ${describe(target)}`, data: { deleted: target.id } };
  });
}

function describe({ id, created, label, packages, packs }: Checkpoint): string {
  const when = `${created.slice(0, 16).replace("T", " ")} UTC`;
  return `${id} ${when}${label ? ` ${quote(label)}` : ""}: ${packages.length} packages, ${packs.length} packs`;
}

async function create(label: string | undefined, context: Context): Promise<Reply> {
  const { checkpoints, inventory, packs } = await readForChange(context);
  const checkpoint = await checkpoints.create(inventory, packs, { label, automatic: false });
  return { text: `Created ${describe(checkpoint)}`, data: { checkpoint: checkpoint.id } };
}

async function planRestore(target: Checkpoint, local: Local, context: Context): Promise<RestorePlan> {
  const { inventory, relation, journal } = local;
  if (target.python.path !== inventory.python) {
    throw new Refusal(
      "conflict",
      `${target.id} records ${target.python.path}, not ${inventory.python}. Check COMFYUI_PYTHON.`,
    );
  }
  const [{ changes, held, fixes }, unfinished] = await Promise.all([planRevert(target, local), journal.read()]);
  const stopsComfy = relation.state === "here" && Boolean(changes.length || unfinished?.pins?.length);
  if (stopsComfy && !relation.ours) {
    throw new Refusal(
      "busy",
      "ComfyUI is running on the packages that this would change. Ask the user to close it first.",
    );
  }
  const jobs = stopsComfy ? await queuedJobs(context) : undefined;
  const steps = fixes.map(({ text }) => text);
  return {
    text: lines(
      `Restore ${describe(target)}, after a new checkpoint.`,
      unfinished && `Clear up after a change that did not finish (${unfinished.title}).`,
      `Packs: ${listSome(steps, 12, "; ") || "no change"}.`,
      `Packages: ${describeChanges(changes)}.`,
      describeFailures("Will be left as it is:", held),
      jobs && `ComfyUI is stopped for this and started again. ${jobs.warning ?? ""}`.trim(),
    ),
    // An installer that outlived a crash is still changing the packages.
    subject: [target.id, unfinished ? unfinished.since : [changes, steps], stopsComfy, Boolean(jobs?.warning)],
    held,
    empty: !changes.length && !fixes.length && !unfinished,
    stopsComfy,
  };
}

async function restore(target: Checkpoint, confirm: string | undefined, root: string, caller: Context): Promise<Reply> {
  const agreed = await planRestore(target, await readForChange(caller), caller);
  if (agreed.empty) {
    const left = describeFailures(`Nothing was changed. Not as in ${target.id}:`, agreed.held);
    const data = { changed: false, failed: agreed.held };
    return { text: left ?? `The install already matches ${target.id}.`, data, isError: Boolean(left) };
  }
  await requireConsent(caller, { ...agreed, tokenBarred: installBar(caller) }, confirm);
  const task = { tool: "env_checkpoint", idArgument: "task", title: `restoring ${target.id}` };
  return startTask(task, caller, async (context) => {
    const reply = await exclusively(root, () => apply(target, agreed, context));
    if (!agreed.stopsComfy) return reply;
    const started = await startComfy(context).catch((error: unknown) => ({ text: messageOf(error), isError: true }));
    return { ...reply, text: lines(reply.text, started.text), isError: reply.isError || started.isError };
  });
}

async function apply(target: Checkpoint, agreed: RestorePlan, context: Context): Promise<Reply> {
  const local = await readForChange(context);
  if (stringifyJson((await planRestore(target, local, context)).subject) !== stringifyJson(agreed.subject)) {
    throw new Refusal("conflict", "The install or the queue has changed since the plan. Nothing was done; ask again.");
  }
  const about = { label: `before restoring ${target.id}`, automatic: true };
  const before = await local.checkpoints.create(local.inventory, local.packs, about);
  if (agreed.stopsComfy) await stopOurs(context);
  const result = await revert(target, local, context, before);
  const { packs, packages, failed } = result;
  return {
    text: lines(
      `Restored ${target.id}${failed.length ? " in part" : ""}. To undo it, restore ${before.id}.`,
      `Packs: ${listSome(packs, 12, "; ") || "no change"}.`,
      `Packages: ${describeChanges(packages)}.`,
      describeFailures("Not put back:", failed),
      !agreed.stopsComfy && whenFelt(local.relation, context),
    ),
    data: { changed: true, checkpoint: before.id, ...result },
    isError: failed.length > 0,
  };
}
