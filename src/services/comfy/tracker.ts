// What the socket has said about each job so far.
import { EventEmitter } from "node:events";
import { isObject } from "../../base/json.ts";
import { resultsOf, type ServerFile } from "./job.ts";
import type { Preview, Socket, SocketMessage } from "./socket.ts";

const REMEMBERED_JOBS = 500;
const FOLLOWED = ["executing", "executed", "progress", "execution_success"];

export interface Steps {
  value: number;
  max: number;
  secondsLeft?: number;
}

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
  /** The job has ended and its history is written, which is not yet so at `execution_success`. */
  ended?: boolean;
  /** The first result that it saved. */
  file?: ServerFile;
}

/** A node that waits for a lazy input runs in several turns, which are added up. */
function finishNode(live: Live): void {
  if (!live.node || live.nodeStartedAt === undefined) return;
  live.nodeSeconds ??= {};
  const ms = (live.nodeSeconds[live.node] ?? 0) * 1000 + performance.now() - live.nodeStartedAt;
  live.nodeSeconds[live.node] = Math.round(ms) / 1000;
  live.nodeStartedAt = undefined;
}

/**
 * Emits `job:<id>` whenever that job's record changes. At its end come `saved`, with its id and first file, and then
 * `ended`, with its id.
 */
export class Tracker extends EventEmitter {
  /** The latest of the job that is running. `number` rises with each. */
  preview?: Preview & { jobId: string; number: number };
  private running = "";
  private readonly jobs = new Map<string, Live>();

  constructor(socket: Socket) {
    super();
    this.setMaxListeners(0);
    socket.on("message", (message) => this.record(message));
    socket.on("preview", (preview) => {
      this.preview = { ...preview, jobId: this.running, number: (this.preview?.number ?? 0) + 1 };
    });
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

  private record({ type, data }: SocketMessage): void {
    if (typeof data.prompt_id !== "string" || !FOLLOWED.includes(type)) return;
    const live = this.of(data.prompt_id);
    const { node, value, max } = data;
    this.running = data.prompt_id;
    if (type === "executed") {
      const { files } = resultsOf({ node: isObject(data.output) ? data.output : null });
      live.file ??= files.find((file) => file.type === "output");
    } else if (type === "execution_success") {
      finishNode(live);
      if (live.file) this.emit("saved", data.prompt_id, live.file);
      return;
    } else if (type === "executing" && node === null) {
      finishNode(live);
      live.ended = true;
      this.emit("ended", data.prompt_id);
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
