// Looking jobs up and cancelling them: through history and queue on any ComfyUI, through /api/jobs on Comfy Cloud.
import { ifFound } from "../../base/net/errors.ts";
import type { Http } from "./http.ts";
import { type CloudJob, cloudJob, type HistoryEntry, historyJob, type Job, type QueueItem, queuedJob } from "./job.ts";

export interface Jobs {
  /** Undefined for a job that the server does not know: never sent, deleted while pending, or lost in a restart. */
  get(id: string): Promise<Job | undefined>;
  /** Running jobs, then pending ones in the order they will run. */
  queue(): Promise<Job[]>;
  /** Finished jobs, newest first. */
  recent(count: number): Promise<Job[]>;
  /** Asks for these jobs, and no other, to be dropped or interrupted. Only a later `get` shows whether they were. */
  cancel(ids: string[]): Promise<void>;
}

export class LocalJobs implements Jobs {
  constructor(private readonly http: Http) {}

  async get(id: string): Promise<Job | undefined> {
    // History is read again because the job may have left the queue between the first two looks.
    return (await this.finished(id)) ?? (await this.queue()).find((job) => job.id === id) ?? this.finished(id);
  }

  async queue(): Promise<Job[]> {
    const queue = await this.http.json<{ queue_running: QueueItem[]; queue_pending: QueueItem[] }>("/api/queue");
    const running = queue.queue_running.map((item) => queuedJob(item, "running"));
    const pending = queue.queue_pending.sort((a, b) => a[0] - b[0]);
    return [
      ...running,
      ...pending.map((item, index) => ({ ...queuedJob(item, "pending"), ahead: running.length + index })),
    ];
  }

  async recent(count: number): Promise<Job[]> {
    const history = await this.http.json<Record<string, HistoryEntry>>("/api/history", { query: { max_items: count } });
    return Object.values(history).map(historyJob).reverse();
  }

  async cancel(ids: string[]): Promise<void> {
    // Pending jobs go first, so that none of them starts when the running one stops.
    await this.http.json("/api/queue", { json: { delete: ids } });
    for (const { id } of (await this.queue()).filter((job) => ids.includes(job.id))) {
      const atomic = await ifFound(this.http.json(`/api/jobs/${encodeURIComponent(id)}/cancel`, { json: {} }));
      if (!atomic) await this.http.json("/api/interrupt", { json: { prompt_id: id } });
    }
  }

  private async finished(id: string): Promise<Job | undefined> {
    const history = await this.http.json<Record<string, HistoryEntry>>(`/api/history/${encodeURIComponent(id)}`);
    return Object.hasOwn(history, id) ? historyJob(history[id] as HistoryEntry) : undefined;
  }
}

export class CloudJobs implements Jobs {
  constructor(private readonly http: Http) {}

  async get(id: string): Promise<Job | undefined> {
    // Anything but a UUID gets a 400 there, not a 404.
    if (!/^[\da-f-]{36}$/i.test(id)) return undefined;
    const job = await ifFound(this.http.json<CloudJob>(`/api/jobs/${encodeURIComponent(id)}`));
    return job && cloudJob(job);
  }

  async queue(): Promise<Job[]> {
    const jobs = (await this.list("in_progress,pending", 1000)).reverse().map(cloudJob);
    return [...jobs.filter((job) => job.state === "running"), ...jobs.filter((job) => job.state === "pending")];
  }

  async recent(count: number): Promise<Job[]> {
    const listed = await this.list("completed,failed,cancelled", count);
    // The list leaves outputs out.
    return Promise.all(listed.map(async (job) => (await this.get(job.id)) ?? cloudJob(job)));
  }

  async cancel(ids: string[]): Promise<void> {
    for (const id of ids.toReversed()) {
      await ifFound(this.http.json(`/api/jobs/${encodeURIComponent(id)}/cancel`, { json: {} }));
    }
  }

  private async list(status: string, limit: number): Promise<CloudJob[]> {
    return (await this.http.json<{ jobs: CloudJob[] }>("/api/jobs", { query: { status, limit } })).jobs;
  }
}
