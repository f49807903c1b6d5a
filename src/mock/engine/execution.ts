// Runs one job, and says so on the socket in ComfyUI's order.
import { hash } from "node:crypto";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { JsonObject } from "../../base/json.ts";
import { paint } from "../media/paint.ts";
import { encodePng } from "../media/png.ts";
import { type Definition, isUpload, type NodeResult } from "../nodes/definition.ts";
import { dumps, exceptionOf, PythonError, repr, str } from "../python.ts";
import type { Server } from "../server.ts";
import { type GraphNode, isLink, slotsOf } from "./graph.ts";
import type { HistoryEntry, Job, Queue } from "./queue.ts";

const INTERRUPTED = new Error("Processing interrupted");
const HOLD_POLL_MS = 5;

type Outcome = Omit<HistoryEntry, "prompt">;

export class Execution {
  readonly #server: Server;
  readonly #queue: Queue;
  readonly #job: Job;
  readonly #signatures = new Map<string, string>();
  readonly #progress: Record<string, JsonObject> = {};
  readonly #executed: string[] = [];
  readonly #outcome: Outcome = {
    outputs: {},
    status: { status_str: "error", completed: false, messages: [] },
    meta: {},
  };
  /** What the running node was given, which an error report repeats. */
  #inputs: JsonObject = {};

  constructor(server: Server, job: Job) {
    this.#server = server;
    this.#queue = server.queue;
    this.#job = job;
  }

  async run(): Promise<Outcome> {
    const { graph, outputs } = this.#job;
    const { cache } = this.#queue;
    this.#record("execution_start", {});
    const ids = Object.keys(graph);
    const wanted = new Set(ids.map((id) => this.#signature(id)));
    for (const signature of cache.keys()) if (!wanted.has(signature)) cache.delete(signature);
    const cached = ids.filter((id) => cache.has(this.#signature(id)));
    this.#record("execution_cached", { nodes: cached });

    const order = new Set<string>();
    const seen = new Set(cached);
    const plan = (id: string): void => {
      const upstream = seen.has(id) ? [] : Object.values(this.#node(id).inputs).filter(isLink);
      seen.add(id);
      for (const [source] of upstream) if (!seen.has(source)) plan(source);
      order.add(id);
    };
    outputs.forEach(plan);

    try {
      for (const id of order) {
        if (cached.includes(id)) this.#finish(id, cache.get(this.#signature(id)) as NodeResult);
        else await this.#runNode(id);
      }
      Object.assign(this.#outcome.status, { status_str: "success", completed: true });
      this.#record("execution_success", {});
    } catch (error) {
      this.#fail(error);
    }
    return this.#outcome;
  }

  #node(id: string): GraphNode {
    const node = this.#job.graph[id];
    if (!node) throw new PythonError("KeyError", repr(id));
    return node;
  }

  /** Equal for two nodes that would give the same result. */
  #signature(id: string): string {
    const node = this.#job.graph[id];
    if (node && !this.#signatures.has(id)) {
      this.#signatures.set(id, "in a cycle");
      const { nodes } = this.#server;
      const declared = nodes.get(node.class_type)?.input.required;
      const inputs = Object.entries(node.inputs ?? {}).map(([name, value]) => {
        if (isLink(value)) return [name, this.#signature(value[0]), value[1]];
        const file = declared?.[name] && isUpload(declared[name]) && nodes.uploaded(str(value), declared[name]);
        return [name, value, file && hash("sha1", file)];
      });
      this.#signatures.set(id, hash("sha1", dumps([node.class_type, inputs.map(dumps).sort()])));
    }
    return this.#signatures.get(id) ?? "missing";
  }

  async #runNode(id: string): Promise<void> {
    const server = this.#server;
    const job = this.#job;
    const node = this.#node(id);
    const definition = server.nodes.get(node.class_type) as Definition;
    job.node = id;
    await this.#pause(0, definition.output_node);
    this.#setProgress(id, 0, 1, "running");
    this.#tellSubmitter("executing", { node: id, display_node: id });

    const given = slotsOf(definition.input, node.inputs).filter(({ name }) => name in node.inputs);
    const inputs = Object.fromEntries(given.map(({ name }) => [name, this.#resolve(node.inputs[name])]));
    // An old-style node is handed the partner key as an argument, so its error report gives the key away.
    const keys = Object.entries(definition.input.hidden ?? {}).filter(([, kind]) => kind === "API_KEY_COMFY_ORG");
    this.#inputs = {
      ...inputs,
      ...Object.fromEntries(keys.map(([name]) => [name, job.credentials.api_key_comfy_org])),
    };

    const { failNode } = server.faults;
    if (failNode && [id, node.class_type].includes(failNode.node)) {
      throw new PythonError(failNode.type ?? "RuntimeError", failNode.message ?? "The node failed.");
    }
    const signature = this.#signature(id);
    const steps = (count: number): Promise<void> => this.#steps(id, count);
    const result = await server.nodes.run({ server, job, id, node, definition, inputs, signature, steps });
    this.#queue.cache.set(signature, result);
    this.#executed.push(id);
    this.#finish(id, result);
  }

  #resolve(value: unknown): unknown {
    if (!isLink(value)) return value;
    const source = this.#queue.cache.get(this.#signature(value[0]));
    if (!source) throw new PythonError("graph.DependencyCycleError", "Dependency cycle detected");
    return source.values[value[1]];
  }

  async #steps(id: string, max: number): Promise<void> {
    const { sockets, faults, has } = this.#server;
    const { id: prompt_id, clientId, extra } = this.#job;
    for (let value = 1; value <= max; value++) {
      await this.#pause(faults.stepMs, value > 1);
      this.#setProgress(id, value, max, "running");
      this.#send("progress", { value, max, prompt_id, node: id });
      if (!has.previewMethod || !/^(auto|latent2rgb|taesd)$/.test(String(extra.preview_method))) continue;
      const preview = encodePng([paint("", this.#signature(id), 64, 64)]);
      sockets.sendPreview(preview, this.#placeOf(id), clientId);
    }
  }

  /** Lets other requests in, and is where a job notices an interrupt. */
  async #pause(ms: number, holdable?: boolean): Promise<void> {
    await (ms ? setTimeout(ms) : setImmediate());
    while (holdable && this.#server.faults.hold && !this.#job.interrupted) await setTimeout(HOLD_POLL_MS);
    if (this.#job.interrupted) throw INTERRUPTED;
  }

  #finish(id: string, { ui }: NodeResult): void {
    if (ui) {
      this.#outcome.outputs[id] = ui;
      this.#outcome.meta[id] = { node_id: id, display_node: id, parent_node: null, real_node_id: id };
      this.#tellSubmitter("executed", { node: id, display_node: id, output: ui });
    }
    const max = Number(this.#progress[id]?.max ?? 1);
    this.#setProgress(id, max, max, "finished");
  }

  #fail(error: unknown): void {
    const node_id = this.#job.node as string;
    const where = { node_id, node_type: this.#node(node_id).class_type, executed: this.#executed };
    if (error === INTERRUPTED) {
      this.#record("execution_interrupted", where);
      return;
    }
    const exception = exceptionOf(error);
    this.#server.log(`!!! Exception during processing !!! ${exception.exception_message}`, "ERROR");
    const shown = Object.entries(this.#inputs).map(([name, value]) => [
      name,
      [typeof value === "object" ? "<object>" : value],
    ]);
    this.#record("execution_error", {
      ...where,
      ...exception,
      exception_message: `${exception.exception_message}\n`,
      current_inputs: Object.fromEntries(shown),
      current_outputs: Object.keys(this.#job.graph),
    });
  }

  #placeOf(id: string): JsonObject {
    return { node_id: id, prompt_id: this.#job.id, display_node_id: id, parent_node_id: null, real_node_id: id };
  }

  #setProgress(id: string, value: number, max: number, state: string): void {
    this.#progress[id] = { value, max, state, ...this.#placeOf(id) };
    this.#send("progress_state", { prompt_id: this.#job.id, nodes: this.#progress });
  }

  /** A message that history keeps too. */
  #record(type: string, details: JsonObject): void {
    const data = { prompt_id: this.#job.id, ...details, timestamp: Date.now() };
    this.#outcome.status.messages.push([type, data]);
    if (type === "execution_interrupted") this.#send(type, data);
    else this.#tellSubmitter(type, data);
  }

  #tellSubmitter(type: string, data: JsonObject): void {
    if (this.#job.clientId) this.#send(type, { ...data, prompt_id: this.#job.id });
  }

  /** Goes to everyone when the job has no client id. */
  #send(type: string, data: JsonObject): void {
    if (!this.#queue.stopped) this.#server.sockets.send(type, data, this.#job.clientId);
  }
}
