// One call with `each` or `rows`: list, check, consent, and hand the rows to a worker.
import { Refusal } from "../../base/errors.ts";
import type { Proposed } from "../../services/consent/proposal.ts";
import { type Context, secondsLeft } from "../../services/context.ts";
import { RowList } from "../../services/store/batches.ts";
import type { TaskKind } from "../../services/work/kind.ts";
import { loadKind } from "../../services/work/perform.ts";
import { runTask } from "../../services/work/task.ts";
import { type PaidPlan, proposeToPay } from "../cost/consent.ts";
import { callerOf } from "../runs/find.ts";
import { deadlineIn, type WaitOptions, waitOptionsOf } from "../runs/follow.ts";
import { stillChecking } from "../runs/run.ts";
import { type Checked, checkRows, refuseBadRows } from "./check.ts";
import { type Listed, listRows } from "./list.ts";
import { changeBatch, findBatch, rowsOf, type Stage } from "./record.ts";
import { followBatch, isUnderWay, type Report } from "./report.ts";
import { nameOf, overridesFor, type Recipe } from "./row.ts";
import type { Order } from "./runner.ts";
import { type BatchRequest, type Subject, subjectOf } from "./subject.ts";

/** What is not checked by then, counted from the start of the call, the worker checks before it queues anything. */
const CHECK_SECONDS = 15;
/** The worker checks the rest, as its memory is given back when it ends. Paid rows are checked here, to ask consent. */
const FREE_ROWS_CHECKED_HERE = 2000;
/** So few rows are checked anew when consent comes, as models and prices may have changed. */
const CHECKED_AGAIN_UP_TO = 100;
const SHOWN_ROWS = 3;

export interface StartedBatch extends Pick<Listed, "passedOver"> {
  report: Report;
}

export interface DryBatch extends Pick<Listed, "passedOver"> {
  ref: string;
  folder?: string;
  counts: ReturnType<RowList["counts"]>;
  checked: Checked;
  first: { name: string; values: Record<string, unknown> }[];
}

function recipeOf({ id, opened, request, columns, folder, secondSeeds }: Subject): Recipe {
  // A row's cells must draw alike even if a later call finishes them.
  const salt = request.sweep ? id : crypto.randomUUID();
  return { opened, overrides: request.overrides, keys: columns.keys, folder, salt, secondSeeds, startedAt: Date.now() };
}

const checkDeadline = (context: Context): number =>
  context.oneShot ? Infinity : deadlineIn(Math.min(CHECK_SECONDS, secondsLeft(context)));

export async function dryBatch(request: BatchRequest, context: Context): Promise<DryBatch> {
  const deadline = checkDeadline(context);
  const subject = await subjectOf(request, context);
  const list = RowList.create(context.state.database);
  try {
    const { passedOver } = await listRows(subject, list, context);
    const recipe = recipeOf(subject);
    const checked = await checkRows(list, recipe, { deadline }, context);
    if (checked.problems.some(({ node }) => node === undefined)) refuseBadRows(checked);
    if (checked.count === 0 && !checked.isComplete) throw stillChecking();
    const [page = []] = list.pages();
    const first = page
      .slice(0, SHOWN_ROWS)
      .map((row) => ({ name: nameOf(row), values: overridesFor(row.cells, recipe) }));
    return { ref: subject.opened.ref, folder: subject.folder, counts: list.counts(), checked, first, passedOver };
  } finally {
    list.discard();
  }
}

export async function runBatch(request: BatchRequest, context: Context): Promise<Proposed<StartedBatch, PaidPlan>> {
  const deadline = checkDeadline(context);
  const waitOf = (): WaitOptions => waitOptionsOf(request.await === false ? { timeout: 0, max_images: 0 } : request);
  const wait = waitOf();
  const subject = await subjectOf(request, context);
  const { id, opened } = subject;
  const list = RowList.create(context.state.database);
  try {
    const { digest, passedOver } = await listRows(subject, list, context);
    const follow = async (until: WaitOptions): Promise<StartedBatch> => ({
      report: await followBatch(id, until, context, { isOwn: true }),
      passedOver,
    });
    if (await isRunningAs(id, digest, context)) return await follow(wait);

    const recipe = recipeOf(subject);
    const { left } = list.counts();
    const earlier = findBatch(id, context);
    // A check that outlasts a call would otherwise never lead to consent.
    const priced = earlier?.digest === digest && earlier.priced?.count === left ? earlier : undefined;
    const rows = priced ? rowsOf(priced, context) : list;
    const mostFree = context.oneShot ? Infinity : FREE_ROWS_CHECKED_HERE;
    const checked = priced?.priced ?? (await checkRows(list, recipe, { deadline, mostFree }, context));
    refuseBadRows(checked);
    const order = { id, recipe, checked, session: context.session };
    if (checked.cost.runtime === "local" || !checked.isComplete) {
      await handOver(order, rows, digest, context);
      return await follow(wait);
    }

    // Consent comes after this function has returned and discarded its list, so the batch takes the list now.
    await whileIdle(id, digest, context, async () => adopt(order, rows, digest, "needs_consent", context));
    const paid = {
      ref: opened.ref,
      runs: left,
      cost: checked.cost,
      subject: [id, digest, left, checked.uploads],
      isInPage: false,
    };
    return await proposeToPay({ ...paid, trustPacks: request.trust_packs }, context, async (pay) => {
      await handOver({ ...order, isPaid: true }, rows, digest, context, pay);
      return follow(waitOf());
    });
  } finally {
    list.discard();
  }
}

/** True if it is under way with these very rows. Refuses if it is under way with others. */
async function isRunningAs(id: string, digest: string, context: Context): Promise<boolean> {
  if (!(await isUnderWay(id, context))) return false;
  if (findBatch(id, context)?.digest === digest) return true;
  const fix = "Wait for it or stop it with comfyui_interrupt_workflow, and then repeat this call";
  throw new Refusal("busy", `${id} is still running, and its rows or workflow have changed since. ${fix}.`);
}

/** Of two processes that make the same call at once, the second leaves it to the first. */
function whileIdle(id: string, digest: string, context: Context, work: () => Promise<void>): Promise<void> {
  return context.state.locked(id, async () => {
    if (!(await isRunningAs(id, digest, context))) await work();
  });
}

function adopt({ id, recipe, checked }: Order, rows: RowList, digest: string, stage: Stage, context: Context): void {
  const { total, done: kept } = rows.counts();
  if (total === 0)
    throw new Refusal("conflict", `Nothing was queued: another call has changed ${id}. Repeat this one.`);
  const whose = { server: context.comfy.server.key, caller: callerOf(context), ref: recipe.opened.ref };
  const state = { stage, digest, kept, reason: undefined, secondsEach: checked.secondsEach, notes: checked.notes };
  const priced = stage === "needs_consent" && checked.position > CHECKED_AGAIN_UP_TO ? checked : undefined;
  context.state.database.transaction(() => {
    rows.giveTo(id);
    changeBatch(id, { ...whose, ...state, priced, folder: recipe.folder, list: rows.id }, context);
  });
}

function handOver(
  order: Order,
  rows: RowList,
  digest: string,
  context: Context,
  pay?: () => Promise<void>,
): Promise<void> {
  return whileIdle(order.id, digest, context, async () => {
    adopt(order, rows, digest, order.checked.isComplete ? "running" : "checking", context);
    await pay?.();
    const kind = (await loadKind(context, "batch")) as TaskKind<Order>;
    await runTask(kind, { title: order.id, input: order }, { ...context, oneShot: false }, 0);
  });
}
