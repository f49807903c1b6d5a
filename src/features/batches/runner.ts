// The worker's part: it feeds ComfyUI one row after another, and notes how each went.

import { isDeepStrictEqual } from "node:util";
import { retry, sleep, within } from "../../base/async.ts";
import { explain, failureCodeOf, Refusal } from "../../base/errors.ts";
import { collectingEvery } from "../../base/runtime/memory.ts";
import { Unconfirmed } from "../../services/comfy/verdict.ts";
import type { Context } from "../../services/context.ts";
import { type Row, type RowList, RowRuns } from "../../services/store/batches.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Run } from "../../services/store/run.ts";
import { partnerKeyOf } from "../cost/consent.ts";
import { runtimeOf } from "../cost/runtime.ts";
import { refuseProblems } from "../runs/check.ts";
import type { Uploaded } from "../runs/inputs.ts";
import { stopJobs } from "../runs/interrupt.ts";
import type { RunPlan } from "../runs/plan.ts";
import { queuePlan } from "../runs/queue.ts";
import { type Checked, checkRows, refuseBadRows } from "./check.ts";
import { setAside, stateAfter } from "./earlier.ts";
import { Flights } from "./flights.ts";
import { type Batch, changeBatch, loadBatch, rowsOf } from "./record.ts";
import { writeResults } from "./results.ts";
import { nameOf, planRow, type Recipe, valuesOf } from "./row.ts";
import { Tally } from "./tally.ts";

const RETRY_MS = 500;
/** How long a batch outlasts a ComfyUI that does not answer. */
const PATIENCE_MS = 30 * 60_000;
const TURNS_A_COLLECTION = 600;
const STOP_WAIT_MS = 10_000;
/** `results.csv` is rewritten this often, or less if that would take more than this share of the time. */
const RESULTS = { everyMs: 10_000, share: 0.02 };

const isPassing = (error: unknown): boolean => ["unreachable", "timeout", "busy"].includes(failureCodeOf(error));

export interface Order {
  id: string;
  recipe: Recipe;
  checked: Checked;
  /** Its price has been agreed to. */
  isPaid?: boolean;
  session?: string;
}

type Ending = Pick<Batch, "stage" | "reason" | "priced">;

export async function performBatch(order: Order, worker: Context): Promise<void> {
  const context = { ...worker, session: order.session };
  const list = rowsOf(loadBatch(order.id, context), context);
  const ending = await checkAndRun(order, list, context).catch((error: unknown): Ending => {
    if (context.signal.aborted) return { stage: "stopped" };
    return { stage: loadBatch(order.id, context).stage === "checking" ? "refused" : "halted", reason: explain(error) };
  });
  changeBatch(order.id, ending, context);
  if (["refused", "needs_consent"].includes(ending.stage)) return;
  await writeResults(order.id, context).catch((error: unknown) =>
    changeBatch(order.id, { stage: "halted", reason: ending.reason ?? explain(error) }, context),
  );
}

async function checkAndRun(order: Order, list: RowList, context: Context): Promise<Ending> {
  if (!order.checked.isComplete) {
    const check = (): Promise<Checked> => checkRows(list, order.recipe, { from: order.checked }, context);
    const patience = { retries: PATIENCE_MS / RETRY_MS, pauseMs: RETRY_MS, factor: 1, signal: context.signal };
    const checked = await retry(check, { ...patience, when: isPassing });
    refuseBadRows(checked);
    if (checked.cost.runtime !== "local") return { stage: "needs_consent", priced: checked };
    changeBatch(order.id, { stage: "running", notes: checked.notes }, context);
  }
  await new Runner(order, list, context).run();
  return { stage: "finished" };
}

class Runner {
  private readonly ledger: Ledger;
  private readonly runs: RowRuns;
  private readonly tally: Tally;
  private readonly flights: Flights;
  /** An upload's progress would hide the batch's own. */
  private readonly quiet: Context;
  private uploaded?: Uploaded;
  private awaySince?: number;
  private nextResultsAt = Date.now() + RESULTS.everyMs;

  constructor(
    private readonly order: Order,
    private readonly list: RowList,
    private readonly context: Context,
  ) {
    this.ledger = new Ledger(context);
    this.runs = new RowRuns(this.ledger.database, order.id);
    this.tally = new Tally(order, list, context);
    this.flights = new Flights(context, (row, run) => this.tally.ended(row, run));
    this.quiet = { ...context, progress: () => {} };
  }

  async run(): Promise<void> {
    const { list, flights, context } = this;
    const tidy = collectingEvery(TURNS_A_COLLECTION);
    try {
      while (!this.tally.halt) {
        tidy();
        const row =
          flights.next((count) => list.first("due", count)) ?? flights.next((count) => list.first("again", count));
        if (row) await this.start(row);
        else if (flights.size > 0) await this.pause();
        else return;
      }
      while (flights.size > 0) await this.pause();
      if (list.counts().left > 0) throw new Refusal("failed", this.tally.halt);
    } finally {
      if (context.signal.aborted) {
        const stopped = flights
          .allSent()
          .then(() => stopJobs(flights.jobIds, context))
          .then(() => flights.allLanded());
        await within(STOP_WAIT_MS, stopped).catch(() => {});
      }
      flights.close();
    }
  }

  /** Waits until something has happened. */
  private async pause(): Promise<void> {
    this.context.signal.throwIfAborted();
    const since = this.awaySince ?? this.flights.awaySince;
    if (since && Date.now() - since > PATIENCE_MS)
      throw new Refusal("unreachable", `ComfyUI has not answered for ${PATIENCE_MS / 60_000} minutes.`);
    this.tally.tell(since !== undefined);
    await this.flights.change(RETRY_MS);
    if (Date.now() < this.nextResultsAt) return;
    const started = Date.now();
    this.nextResultsAt = Infinity;
    // A spreadsheet may have it open. The last try, at the end, is the one that counts.
    await writeResults(this.order.id, this.context).catch(() => {});
    this.nextResultsAt = Date.now() + Math.max(RESULTS.everyMs, (Date.now() - started) / RESULTS.share);
  }

  private async start(row: Row): Promise<void> {
    this.context.signal.throwIfAborted();
    // A process that was killed may have left it in the queue, or finished.
    const earlierId = this.runs.of(row);
    const earlier = earlierId === undefined ? undefined : this.ledger.get(earlierId);
    if (earlier?.isOpen) return this.follow(row, earlier, { isInherited: true });
    if (earlier && stateAfter(earlier) === "done") return this.tally.ended(row, earlier);
    await this.attempt(row, async () => {
      // Planned first, so that it is ready the moment that there is room.
      const plan = await this.plan(row);
      while (!this.flights.hasRoom) await this.pause();
      if (this.tally.halt) return;
      const sent = this.attempt(row, () => this.send(row, plan, earlier));
      // ComfyUI takes longer to accept a quick job than to run it. An upload is waited for, as the next row may share it.
      if (this.flights.isQuick && plan.inputs.files.size === 0) this.flights.keepPlace(row, sent);
      else await sent;
    });
  }

  /** A row stays due if ComfyUI is away, and fails if it is refused. */
  private async attempt(row: Row, step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (!(error instanceof Refusal)) throw error;
      // The server may have lost what earlier rows uploaded, so the row gets one more try with all its files.
      const hadUploads = this.uploaded?.size;
      this.uploaded = undefined;
      if (!isPassing(error)) return hadUploads ? undefined : this.tally.refused(row, error);
      this.awaySince ??= Date.now();
      await sleep(RETRY_MS, this.context.signal);
      await this.pause();
    }
  }

  private async plan(row: Row): Promise<RunPlan> {
    const { recipe, isPaid } = this.order;
    const plan = await planRow(row, recipe, this.quiet, this.uploaded);
    refuseProblems(plan, this.quiet);
    const isFree = runtimeOf(Object.values(plan.jobs[0].prompt), plan.catalogue).runtime === "local";
    const isAsAgreed = isFree || (isPaid && isDeepStrictEqual(await plan.inputs.hashes(), row.cells.uploads));
    if (!isAsAgreed) throw new Refusal("conflict", "It may cost money, and has changed since it was checked.");
    return plan;
  }

  private async send(row: Row, plan: RunPlan, earlier: Run | undefined): Promise<void> {
    const { id: batchId, recipe, isPaid } = this.order;
    if (earlier) await setAside(earlier.id, this.context);
    for (const old of this.runs.named(nameOf(row)).filter(({ hash, twin }) => !this.list.has(hash, twin))) {
      await setAside(old.run, this.context);
      this.runs.forget(old);
    }
    const id = crypto.randomUUID();
    this.runs.set(row, nameOf(row), id);
    const values = { ...valuesOf(row.cells, recipe), ...row.cells.swept };
    const needsKey = isPaid && runtimeOf(Object.values(plan.jobs[0].prompt), plan.catalogue).usesApiNodes;
    const payment = needsKey ? { partnerKey: partnerKeyOf(this.context), pay: async () => {} } : undefined;
    const [accepted] = await queuePlan(
      plan,
      { id, isAnnounced: false, row: { batchId, values } },
      this.quiet,
      payment,
    ).catch((error: unknown) => {
      if (error instanceof Unconfirmed) return [];
      throw error;
    });
    // A lost upload can also cost a job just one of its outputs.
    this.uploaded = accepted?.skipped.length ? undefined : plan.inputs.uploaded;
    this.awaySince = undefined;
    this.follow(row, { id, jobId: accepted?.id ?? id });
  }

  private follow(row: Row, run: Pick<Run, "id" | "jobId">, how: { isInherited?: boolean } = {}): void {
    this.list.update(row, { state: "sent", run: run.id });
    this.flights.add({ ...row, ...how }, run);
  }
}
