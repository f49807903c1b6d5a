// Jobs through API v2, which tells of one job at a time and lists none.
import type { Job as ApiJob, JobStatus } from "@comfyorg/sdk/low";
import { pool } from "../../../base/async.ts";
import { ifFound } from "../../../base/net/errors.ts";
import type { Http } from "../http.ts";
import { isFinished, type Job, type JobState } from "../job.ts";
import type { Jobs } from "../jobs.ts";
import { apiOf } from "./api.ts";
import { filesOf } from "./files.ts";

const REQUESTS_AT_ONCE = 8;

/** An expired job has lost its outputs, and so counts as one that the server does not know. */
const STATES: Record<JobStatus, JobState | undefined> = {
  queued: "pending",
  running: "running",
  canceling: "running",
  succeeded: "succeeded",
  failed: "failed",
  canceled: "cancelled",
  expired: undefined,
};

function jobOf({ id, status, outputs, error, queue_position, ...times }: ApiJob): Job | undefined {
  const state = STATES[status];
  const [createdAt, startedAt, endedAt] = [times.created_at, times.started_at, times.completed_at].map((time) =>
    time ? Date.parse(time) : undefined,
  );
  return (
    state && {
      ...{ id, state, createdAt, endedAt, files: filesOf(id, outputs), texts: [], cachedNodes: [] },
      ahead: queue_position ?? undefined,
      seconds: startedAt && endedAt && (endedAt - startedAt) / 1000,
      error: error
        ? { node: error.node_id ?? undefined, nodeType: error.class_type ?? undefined, message: error.message.trim() }
        : undefined,
    }
  );
}

export class V2Jobs implements Jobs {
  /** `openIds` gives the jobs that our own records have as unfinished there. */
  constructor(
    private readonly http: Http,
    private readonly openIds: () => Promise<string[]>,
  ) {}

  async get(id: string): Promise<Job | undefined> {
    // The SDK would take anything with a slash for an address.
    if (!/^[\w-]+$/.test(id)) return undefined;
    const job = await ifFound((await apiOf(this.http)).getJob(id));
    return job && jobOf(job);
  }

  async queue(): Promise<Job[]> {
    const ids = await this.openIds();
    const found = new Map<string, Job | undefined>();
    await pool(ids, REQUESTS_AT_ONCE, async (id) => void found.set(id, await this.get(id)));
    const jobs = ids.flatMap((id) => found.get(id) ?? []).filter((job) => !isFinished(job));
    return jobs.sort((a, b) => Number(b.state === "running") - Number(a.state === "running"));
  }

  async recent(): Promise<Job[]> {
    return [];
  }

  async cancel(ids: string[]): Promise<void> {
    const api = await apiOf(this.http);
    // The last go first, so that none of them starts when an earlier one stops.
    for (const id of ids.toReversed()) await ifFound(api.cancelJob(id));
  }
}
