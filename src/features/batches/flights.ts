// The rows that ComfyUI has now. They are few, so that the person's own Run waits for a job or two.
import { within } from "../../base/async.ts";
import type { Services } from "../../services/context.ts";
import type { Row } from "../../services/store/batches.ts";
import type { Run } from "../../services/store/run.ts";
import { type Watched, watcherOf } from "../runs/watcher.ts";

/** One runs and one waits, so the GPU never does. */
const MOST_IN_QUEUE = 2;
/** Jobs this quick would end before the next one arrives. After a `streak` of them, more may wait. */
const QUICK = { seconds: 0.03, streak: 5, mostInQueue: 8 };
/** A deployment has any number of workers, and adds more while jobs wait. So this many always do. */
const DEPLOYMENT = { waiting: 4, mostOpen: 64 };
/** With those whose files are still being fetched. */
const MOST_OPEN = 16;

export interface SentRow extends Row {
  /** An earlier call sent it. */
  isInherited?: boolean;
}

export class Flights {
  private readonly open = new Set<Watched>();
  /** By the row's position. */
  private readonly sending = new Map<number, Promise<void>>();
  private changed = Promise.withResolvers<void>();
  private failure?: { error: unknown };
  private quickInARow = 0;
  private isClosed = false;

  /** `onClosed` is called when a row's run has ended and its files are here. */
  constructor(
    private readonly services: Services,
    private readonly onClosed: (row: SentRow, run: Run | undefined) => void,
  ) {
    services.comfy.tracker.on("ended", this.wake);
  }

  get size(): number {
    return this.open.size + this.sending.size;
  }

  get jobIds(): string[] {
    return Array.from(this.open, ({ jobId }) => jobId);
  }

  get isQuick(): boolean {
    return this.quickInARow >= QUICK.streak;
  }

  get hasRoom(): boolean {
    if (this.failure) return false;
    const { tracker, server } = this.services.comfy;
    const queued = [...this.open].filter(({ jobId, saving }) => !saving && !tracker.of(jobId).ended);
    if (server.dialect === "v2") {
      const waiting = queued.filter(({ job }) => job?.state !== "running");
      return waiting.length < DEPLOYMENT.waiting && this.size < DEPLOYMENT.mostOpen;
    }
    const most = this.isQuick ? QUICK.mostInQueue : MOST_IN_QUEUE;
    return queued.length + this.sending.size < most && this.size < MOST_OPEN;
  }

  /** Since when the server has not answered. */
  get awaySince(): number | undefined {
    return [...this.open].find(({ failure }) => failure)?.failure?.since;
  }

  /** The first of the rows that `first` gives which is not on its way already. */
  next(first: (count: number) => Row[]): Row | undefined {
    return first(this.sending.size + 1).find(({ position }) => !this.sending.has(position));
  }

  /** Keeps a place for a row until `sent` settles. */
  keepPlace({ position }: Row, sent: Promise<void>): void {
    this.sending.set(
      position,
      this.whenOver(sent, () => this.sending.delete(position)),
    );
  }

  async allSent(): Promise<void> {
    await Promise.all(this.sending.values());
  }

  add(row: SentRow, run: Pick<Run, "id" | "jobId">): void {
    const watched = watcherOf(this.services).watch(run);
    this.open.add(watched);
    const landed = watched.closed.promise.then((closed) => this.isClosed || this.land(row, closed.run));
    void this.whenOver(landed, () => this.open.delete(watched));
  }

  /** Returns when a job has ended or a run has closed, or after `ms`. Throws what `onClosed` threw. */
  async change(ms: number): Promise<void> {
    await within(ms, this.changed.promise);
    if (this.failure) throw this.failure.error;
  }

  async allLanded(): Promise<void> {
    await Promise.all(Array.from(this.open, ({ closed }) => closed.promise));
  }

  close(): void {
    this.isClosed = true;
    this.services.comfy.tracker.off("ended", this.wake);
  }

  private async whenOver(work: Promise<unknown>, tidy: () => void): Promise<void> {
    await work.catch((error: unknown) => {
      this.failure = { error };
    });
    tidy();
    this.wake();
  }

  private land(row: SentRow, run: Run | undefined): void {
    // A failure or a cached result says nothing of how long the next job takes.
    const didWork = run?.state === "succeeded" && !run.files[0]?.isCached;
    this.quickInARow = didWork && (run.outcome.seconds ?? Infinity) < QUICK.seconds ? this.quickInARow + 1 : 0;
    this.onClosed(row, run);
  }

  private readonly wake = (): void => {
    this.changed.resolve();
    this.changed = Promise.withResolvers();
  };
}
