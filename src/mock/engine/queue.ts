import { setImmediate, setTimeout } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { NodeResult } from "../nodes/definition.ts";
import type { Server } from "../server.ts";
import { Execution } from "./execution.ts";
import type { Graph } from "./graph.ts";

export interface Job {
  id: string;
  number: number;
  graph: Graph;
  extra: JsonObject;
  /** Partner credentials, which are taken out of `extra`. */
  credentials: JsonObject;
  outputs: string[];
  clientId?: string;
  /** The node that is running. */
  node?: string;
  interrupted?: boolean;
}

export type QueueItem = [number: number, id: string, graph: Graph, extra: JsonObject, outputs: string[]];

export interface HistoryEntry {
  prompt: QueueItem;
  outputs: Record<string, Record<string, unknown[]>>;
  status: { status_str: "success" | "error"; completed: boolean; messages: [string, JsonObject][] };
  meta: JsonObject;
}

const HISTORY_KEPT = 10_000;

export function itemOf(job: Job): QueueItem {
  return [job.number, job.id, job.graph, job.extra, job.outputs];
}

/** One life of the server's worker: the jobs that wait, run and have run, and the cache between them. */
export class Queue {
  /** In order of arrival, which as in ComfyUI's heap need not be the order of running. */
  pending: Job[] = [];
  running?: Job;
  readonly history = new Map<string, HistoryEntry>();
  /** Results by node signature. */
  readonly cache = new Map<string, NodeResult>();
  nextNumber = 0;
  stopped = false;
  #worker?: Promise<void>;
  readonly #server: Server;

  constructor(server: Server) {
    this.#server = server;
  }

  status(): JsonObject {
    return { exec_info: { queue_remaining: this.pending.length + (this.running ? 1 : 0) } };
  }

  add(job: Job): void {
    this.pending.push(job);
    this.#announce();
    this.#worker ??= this.#work();
  }

  /** Takes pending jobs out, without a trace. */
  remove(matches: (job: Job) => boolean): boolean {
    const before = this.pending.length;
    this.pending = this.pending.filter((job) => !matches(job));
    if (this.pending.length < before) this.#announce();
    return this.pending.length < before;
  }

  /** Without an id, whatever is running. */
  interrupt(id?: unknown): boolean {
    if (!this.running || (id && id !== this.running.id)) return false;
    this.running.interrupted = true;
    return true;
  }

  cancel(id: string): boolean {
    return this.interrupt(id) || this.remove((job) => job.id === id);
  }

  stop(): void {
    this.stopped = true;
    this.interrupt();
  }

  /** Resolves when nothing more will run. */
  async idle(): Promise<void> {
    await this.#worker;
  }

  #announce(): void {
    this.#server.sockets.send("status", { status: this.status() });
  }

  async #work(): Promise<void> {
    await setImmediate();
    try {
      while (this.pending.length && !this.stopped) {
        const job = this.pending.reduce((first, other) => (other.number < first.number ? other : first));
        this.running = job;
        this.remove((other) => other === job);
        await this.#run(job);
      }
      this.#worker = undefined;
    } catch (error) {
      // ComfyUI's worker thread dies likewise: its job stays "running", and nothing else starts until a restart.
      this.#server.log(`Exception in thread prompt_worker: KeyError: ${messageOf(error)}`, "ERROR");
    }
  }

  async #run(job: Job): Promise<void> {
    const server = this.#server;
    const started = performance.now();
    const result = await new Execution(server, job).run();
    await setTimeout(server.faults.historyLagMs);
    if (this.stopped) return;
    this.history.set(job.id, { prompt: itemOf(job), ...result });
    if (this.history.size > HISTORY_KEPT) this.history.delete(this.history.keys().next().value as string);
    this.running = undefined;
    this.#announce();
    if (job.clientId) server.sockets.send("executing", { node: null, prompt_id: job.id }, job.clientId);
    server.log(`Prompt executed in ${((performance.now() - started) / 1000).toFixed(2)} seconds`);
  }
}
