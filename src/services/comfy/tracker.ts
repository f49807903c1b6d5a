// What the socket has said about each job so far.

import { EventEmitter } from "node:events";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { type HistoryEntry, historyJob, type Job, resultsOf, type ServerFile } from "./job.ts";
import type { LogEntry, LogLine, Steps } from "./log.ts";
import type { Preview, Socket, SocketMessage } from "./socket.ts";

const REMEMBERED_JOBS = 500;
const REMEMBERED_LINES = 5000;
/** The messages that a job's history keeps too. */
const EVENTS = ["execution_start", "execution_cached", "execution_success"];
const FOLLOWED = [...EVENTS, "executing", "executed", "progress"];

export interface Live {
  /** Queued by this process, so its messages come to our socket. */
  ours?: boolean;
  node?: string;
  /** When `node` began, as a `performance.now()`. */
  nodeStartedAt?: number;
  nodeSeconds?: Record<string, number>;
  steps?: Steps;
  /** The first step seen of the current node, from which its pace is measured. */
  pace?: { at: number; value: number };
  /** The job has ended, and was either heard whole or has its history written, which is not yet so at `execution_success`. */
  ended?: boolean;
  /** No node pack has a node in it. One may rewrite a prompt, and send messages that history will not have. */
  isCore?: boolean;
  /** Kept for such a job until it ends. */
  corePrompt?: Prompt;
  /** What its history will hold. Unset unless the socket has carried it all. */
  heard?: { outputs: NonNullable<HistoryEntry["outputs"]>; messages: [string, JsonObject][] };
  succeeded?: Job;
  /** The first result that it saved. */
  file?: ServerFile;
  /** What the server logged while it ran. Unset unless the socket carried the log from its start to its end. */
  log?: LogLine[];
  /** The nodes that feed no other. A picture that one of them sends over the socket may be its only result. */
  lastNodes?: Set<string>;
  pictures?: (Preview & { node: string })[];
}

/** A node that waits for a lazy input runs in several turns, which are added up. */
function finishNode(live: Live): void {
  if (!live.node || live.nodeStartedAt === undefined) return;
  live.nodeSeconds ??= {};
  const ms = (live.nodeSeconds[live.node] ?? 0) * 1000 + performance.now() - live.nodeStartedAt;
  live.nodeSeconds[live.node] = Math.round(ms) / 1000;
  live.nodeStartedAt = undefined;
}

function heardJob(id: string, { corePrompt, heard }: Live): Job | undefined {
  const job = heard && historyJob({ prompt: [0, id, corePrompt], outputs: heard.outputs, status: heard });
  // Whose file a cached result names is worked out from the prompts as the server holds them.
  return job?.files.some(({ node }) => job.cachedNodes.includes(node)) ? undefined : job;
}

/**
 * Emits `job:<id>` whenever that job's record changes. At its end come `saved`, with its id and first file (perhaps
 * twice), and then `ended`, with its id.
 */
export class Tracker extends EventEmitter {
  /** The latest of the job that is running. `number` rises with each. */
  preview?: Preview & { jobId: string; number: number };
  /** The server sends its log over this socket. */
  hearsLog = false;
  private newestEntry = "";
  private running = "";
  private readonly jobs = new Map<string, Live>();

  constructor(socket: Socket) {
    super();
    this.setMaxListeners(0);
    socket.on("message", (message) => (message.type === "logs" ? this.recordLog(message) : this.record(message)));
    socket.on("lost", () => {
      if (this.current) this.current.log = this.current.heard = undefined;
      this.running = this.newestEntry = "";
      this.hearsLog = false;
    });
    socket.on("preview", (preview) => {
      this.preview = { ...preview, jobId: this.running, number: (this.preview?.number ?? 0) + 1 };
      this.keepIfResult(preview);
    });
  }

  get hasOwnJobs(): boolean {
    return this.jobs.values().some(({ ours }) => ours);
  }

  knows(id: string): boolean {
    return this.jobs.get(id)?.ours === true;
  }

  /** The record that messages about this job update. A short job can end before the reply that names it arrives. */
  of(id: string): Live {
    let live = this.jobs.get(id);
    if (!live) {
      live = {};
      this.jobs.set(id, live);
      if (this.jobs.size > REMEMBERED_JOBS) this.jobs.delete(this.jobs.keys().next().value as string);
    }
    return live;
  }

  /** A job that has succeeded, as history would give it. Undefined where only history knows. */
  takeHeard(id: string): Job | undefined {
    const live = this.of(id);
    const { succeeded } = live;
    live.succeeded = undefined;
    return succeeded;
  }

  private get current(): Live | undefined {
    const live = this.jobs.get(this.running);
    return live?.ended ? undefined : live;
  }

  /** Jobs run one at a time, and their messages share one queue with the log's, so order says whose a line is. */
  private recordLog({ data }: SocketMessage): void {
    for (const { t, m } of Array.isArray(data.entries) ? (data.entries as LogEntry[]) : []) {
      // What a node prints is held back until something flushes it, which may be during a later job.
      if (t < this.newestEntry) continue;
      this.newestEntry = t;
      const { log, node } = this.current ?? {};
      if (log && log.length < REMEMBERED_LINES) log.push({ node, text: String(m) });
    }
  }

  private keepIfResult(preview: Preview): void {
    const live = this.current;
    if (!live?.node || !live.lastNodes?.has(live.node)) return;
    live.pictures ??= [];
    live.pictures.push({ ...preview, node: live.node });
  }

  private end(id: string, live: Live): void {
    Object.assign(live, { ended: true, corePrompt: undefined, heard: undefined });
    this.emit("ended", id);
  }

  private record({ type, data }: SocketMessage): void {
    if (typeof data.prompt_id !== "string" || !FOLLOWED.includes(type)) return;
    const live = this.of(data.prompt_id);
    const { node, value, max } = data;
    this.running = data.prompt_id;
    if (type === "execution_start") {
      live.log = this.hearsLog ? [] : undefined;
      live.heard = live.corePrompt && { outputs: {}, messages: [] };
    }
    if (EVENTS.includes(type)) live.heard?.messages.push([type, data]);
    if (type === "execution_start" || type === "execution_cached") return;
    if (type === "executed") {
      const output = isObject(data.output) ? data.output : null;
      if (live.heard) live.heard.outputs[String(node)] = output;
      const { files } = resultsOf({ node: output });
      live.file ??= files.find((file) => file.type === "output");
      // With no other node left to run, nothing can write over the file.
      const isLast = live.lastNodes?.size === 1 && live.lastNodes.has(String(node));
      if (isLast && live.file) this.emit("saved", data.prompt_id, live.file);
    } else if (type === "execution_success") {
      finishNode(live);
      if (live.file) this.emit("saved", data.prompt_id, live.file);
      live.succeeded = heardJob(data.prompt_id, live);
      if (live.succeeded) this.end(data.prompt_id, live);
      return;
    } else if (type === "executing" && node === null) {
      finishNode(live);
      if (!live.ended) this.end(data.prompt_id, live);
      return;
    } else if (type === "executing" && typeof node === "string") {
      finishNode(live);
      Object.assign(live, { node, nodeStartedAt: performance.now(), steps: undefined, pace: undefined });
    } else if (type === "progress" && typeof value === "number" && typeof max === "number") {
      const now = performance.now();
      if (!live.pace || value <= live.pace.value) live.pace = { at: now, value };
      const done = value - live.pace.value;
      live.steps = {
        value,
        max,
        secondsLeft: done ? (((now - live.pace.at) / done) * (max - value)) / 1000 : undefined,
      };
    }
    this.emit(`job:${data.prompt_id}`);
  }
}
