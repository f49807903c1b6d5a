// Follows open runs to their end, records it and fetches their files, whether or not anyone waits.
// The socket says when to look. Polling looks anyway, so a silent socket hangs nothing.

import type { Comfy } from "../../services/comfy/index.ts";
import { isFinished, type Job, type ServerFile } from "../../services/comfy/job.ts";
import { stepsIn } from "../../services/comfy/log.ts";
import type { Services } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { disown, giveSignOfLife, hasCollector, openRuns } from "../../services/store/owners.ts";
import { hasEnded, type Run, type RunState } from "../../services/store/run.ts";
import { secretsInPrompt } from "../../workflow/secrets.ts";
import { fetchFiles, outputsOf } from "./collect.ts";
import { filelessOutputs } from "./fileless.ts";
import { filesInFolder } from "./folders.ts";
import { findingsOf } from "./log-check.ts";
import { isNearby } from "./nearby.ts";
import { withLaterParts } from "./requeued.ts";

const POLL_MS = { first: 25, whileSocketTells: 100, longest: 1000 };
/** A job that ends sooner is not worth starting a collector for. */
const BACK_UP_AFTER_MS = 300;
const BACK_UP_EVERY_MS = 10_000;
/** How long after a job was last seen in the queue its files' names are taken to be its own. */
const FRESH_MS = 3000;
const LOG_WITHIN_MS = 1000;

export interface Watched {
  id: string;
  jobId: string;
  /** Settles once the run is closed: it has ended, and its files are here. */
  closed: PromiseWithResolvers<{ run?: Run }>;
  /** As last seen in the queue. */
  job?: Job;
  seenAt: number;
  /** Why the last look failed, and since when they have. */
  failure?: { error: unknown; since: number };
  looking?: Promise<void>;
  saving?: Promise<void>;
}

const watchers = new WeakMap<Comfy, Watcher>();

/** There is one for each server in a process. */
export function watcherOf(services: Services): Watcher {
  const watcher = watchers.get(services.comfy) ?? new Watcher(services);
  watchers.set(services.comfy, watcher);
  return watcher;
}

export class Watcher {
  /** By job id. */
  readonly watched = new Map<string, Watched>();
  private readonly ledger: Ledger;
  private pause = POLL_MS.first;
  private pollTimer?: NodeJS.Timeout;
  private backUpTimer?: NodeJS.Timeout;
  private isPolling = false;
  private isClosed = false;

  constructor(private readonly services: Services) {
    this.ledger = new Ledger(services);
    services.comfy.tracker.on("ended", (jobId: string) => this.onEnded(jobId));
    // The file then arrives together with the history that will name it.
    services.comfy.tracker.on("saved", (jobId: string, file: ServerFile) => {
      if (this.watched.has(jobId) && !isNearby(services.comfy)) services.comfy.files.prefetch(file);
    });
    services.onClose(() => this.close());
    // A killed process may have left runs open.
    setTimeout(() => void this.backUp(), BACK_UP_AFTER_MS).unref();
  }

  watch({ id, jobId }: Pick<Run, "id" | "jobId">, { isNew = false } = {}): Watched {
    const known = this.watched.get(jobId);
    if (known) return known;
    const watched = { id, jobId, closed: Promise.withResolvers<{ run?: Run }>(), seenAt: isNew ? Date.now() : 0 };
    this.watched.set(jobId, watched);
    const { tracker, socket } = this.services.comfy;
    this.pause = POLL_MS.first;
    this.pollIn(isNew && socket.isOpen ? POLL_MS.whileSocketTells : 0);
    this.backUpTimer ??= this.backUpIn(BACK_UP_AFTER_MS);
    if (tracker.of(jobId).ended) this.onEnded(jobId);
    return watched;
  }

  /** Asks the server about one run, unless `queued` already says. Never rejects: a failure is kept with the run. */
  look(watched: Watched, queued?: Job): Promise<void> {
    watched.looking ??= this.attempt(watched, this.update(watched, queued)).finally(() => {
      watched.looking = undefined;
    });
    return watched.looking;
  }

  /** Sees that a collector stands by to finish the open runs, in case this process ends or is killed. */
  async backUp(): Promise<void> {
    const { database } = this.ledger;
    try {
      const { key } = this.services.comfy.server;
      if (!this.services.detachesWork || openRuns(database, key).length === 0 || hasCollector(database, key)) return;
      await (await import("../../services/work/worker.ts")).detach("collect", {}, this.services);
    } catch {
      // The runs stay open in the ledger, and the next process to use it tries again.
    }
  }

  private onEnded(jobId: string): void {
    const watched = this.watched.get(jobId);
    if (!watched || this.isClosed) return;
    watched.seenAt = Date.now();
    // A look that is under way may have asked too early.
    void (watched.looking?.then(() => this.look(watched)) ?? this.look(watched));
  }

  private async update(watched: Watched, queued?: Job): Promise<void> {
    if (watched.saving || this.isClosed) return;
    const { comfy } = this.services;
    const heard = comfy.tracker.takeHeard(watched.jobId);
    if (heard) await recordEnd(watched.id, heard, this.services);
    let run = this.ledger.get(watched.id);
    if (run && !hasEnded(run)) {
      if (run.state !== "queued" && !comfy.tracker.knows(run.jobId) && this.isBeingSent(run)) return;
      const first = queued ?? (await comfy.jobs.get(run.jobId));
      const job = first && (await withLaterParts(first, comfy));
      if (job && !isFinished(job)) {
        Object.assign(watched, { job, seenAt: Date.now(), failure: undefined });
        if (run.state !== "queued") this.ledger.markQueued(run.id, run.jobId);
        if (job.state === "running") await this.readSteps(run.jobId);
        return;
      }
      if (job) await recordEnd(run.id, job, this.services);
      else await this.recordLoss(run);
      run = this.ledger.get(run.id);
    }
    if (!run?.isOpen) return this.forget(watched, run);
    watched.saving = this.attempt(watched, this.save(run, watched)).finally(() => {
      watched.saving = undefined;
    });
  }

  /** The socket tells only the process that queued the job. Any other reads the log, while someone waits there. */
  private async readSteps(jobId: string): Promise<void> {
    const { comfy } = this.services;
    const { tracker } = comfy;
    const isNeeded = !tracker.knows(jobId) && tracker.listenerCount(`job:${jobId}`) > 0;
    if (!isNeeded || comfy.server.dialect !== "comfyui") return;
    tracker.of(jobId).steps = stepsIn((await comfy.logEntries(LOG_WITHIN_MS).catch(() => undefined)) ?? []);
  }

  private isBeingSent({ id, server }: Run): boolean {
    return openRuns(this.ledger.database, server).some((run) => run.id === id && run.isOwned);
  }

  private async recordLoss(run: Run): Promise<void> {
    const files = await filesInFolder(run, this.services);
    this.ledger.end(run.id, this.ledger.get(run.id)?.isCancelling ? "cancelled" : "lost", {}, files);
  }

  private async save(run: Run, watched: Watched): Promise<void> {
    const isFresh = Date.now() - watched.seenAt < FRESH_MS;
    const files = run.folder ? await fetchFiles(run, this.services, { isFresh }) : run.files;
    this.ledger.close(run.id, files);
    this.forget(watched, { ...run, files, isOpen: false });
  }

  private async attempt(watched: Watched, work: Promise<void>): Promise<void> {
    await work.catch((error: unknown) => noteFailure(watched, error));
  }

  private forget(watched: Watched, run: Run | undefined): void {
    this.watched.delete(watched.jobId);
    this.services.comfy.tracker.of(watched.jobId).pictures = undefined;
    watched.closed.resolve({ run });
    if (this.watched.size === 0) this.stopTimers();
  }

  private pollIn(ms: number): void {
    clearTimeout(this.pollTimer);
    if (!this.isClosed && this.watched.size > 0) this.pollTimer = setTimeout(() => void this.poll(), ms).unref();
  }

  /** One look at the queue serves all the runs that are still in it. */
  private async poll(): Promise<void> {
    if (this.isPolling) return;
    this.isPolling = true;
    const { comfy } = this.services;
    const all = [...this.watched.values()];
    try {
      if (all.some(({ jobId }) => comfy.tracker.knows(jobId))) void comfy.socket.connect();
      const queue = new Map((await comfy.jobs.queue()).map((job) => [job.id, job]));
      for (const watched of all) await this.look(watched, queue.get(watched.jobId));
    } catch (error) {
      for (const watched of all) noteFailure(watched, error);
    }
    this.isPolling = false;
    this.pause = Math.min(this.pause * 1.5, POLL_MS.longest);
    this.pollIn(this.pause);
  }

  private backUpIn(ms: number): NodeJS.Timeout {
    return setTimeout(() => {
      this.backUpTimer = this.backUpIn(BACK_UP_EVERY_MS);
      if (this.tryWriting(() => giveSignOfLife(this.ledger.database))) void this.backUp();
    }, ms).unref();
  }

  /** A full disk is reported where it stops a run, and must not end the process from a timer. */
  private tryWriting(write: () => void): boolean {
    try {
      write();
      return true;
    } catch {
      return false;
    }
  }

  private stopTimers(): void {
    clearTimeout(this.pollTimer);
    clearTimeout(this.backUpTimer);
    this.backUpTimer = undefined;
  }

  private async close(): Promise<void> {
    this.isClosed = true;
    this.stopTimers();
    const ids = Array.from(this.watched.values(), ({ id }) => id);
    if (ids.length > 0) this.tryWriting(() => disown(this.ledger.database, ids));
    await this.backUp();
  }
}

function noteFailure(watched: Watched, error: unknown): void {
  watched.failure = { error, since: watched.failure?.since ?? Date.now() };
}

export async function recordEnd(id: string, job: Job, services: Services): Promise<void> {
  const { seconds, error, texts, cachedNodes } = job;
  const ledger = new Ledger(services);
  const findings = await findingsOf(job, services);
  const { nodeSeconds } = services.comfy.tracker.of(job.id);
  const outcome = { seconds, error, texts, cachedNodes, nodeSeconds, findings };
  const own = services.settings.COMFYUI_DISABLE_WORKSPACE_SAVE ? [] : filelessOutputs(job, services);
  // Previews stay last.
  const files = [...outputsOf(job), ...own].sort((a, b) => Number(a.type === "temp") - Number(b.type === "temp"));
  ledger.end(id, job.state as RunState, outcome, files, secretsInPrompt(job.prompt));
}
