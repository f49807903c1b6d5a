// One task in ComfyUI-Manager's queue, from sending it to its verdict. Manager's 200 means only "queued".
import { poll, within } from "../../base/async.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { HttpError, ifFound } from "../../base/net/errors.ts";
import type { Http } from "./http.ts";
import type { Comfy } from "./index.ts";
import type { SocketMessage } from "./socket.ts";

const POLL_MS = 250;
const LAST_MESSAGE_MS = 2000;

/** Version 4 with `--enable-manager-legacy-ui` takes batches in place of tasks. */
export type Dialect = "v3" | "v4" | "batch";

interface QueueStatus {
  is_processing: boolean;
  total_count: number;
  done_count: number;
  pending_count?: number;
}

export const ROUTES: Record<Dialect, string> = { v3: "/api", v4: "/api/v2", batch: "/api/v2" };

/** Builds before April 2026 take these as GET, which must still be sent only once. */
export async function trigger(http: Http, path: string): Promise<void> {
  if (!(await ifFound(http.request(path, { json: {} })))) await http.request(path, { once: true });
}

export class ManagerTask {
  private readonly id = crypto.randomUUID();
  private readonly queue: string;

  constructor(
    private readonly comfy: Comfy,
    private readonly dialect: Dialect,
  ) {
    this.queue = `${ROUTES[dialect]}/manager/queue`;
  }

  /**
   * `success`, `skip`, `failed` or a complaint. Manager 3, 4.0 and 4.1 tell it only over the socket, so it is
   * undefined where that does not connect.
   */
  async run(kind: string, params: object, signal: AbortSignal): Promise<string | undefined> {
    const { socket } = this.comfy;
    const heard = Promise.withResolvers<string>();
    const listen = ({ type, data }: SocketMessage): void => {
      const verdict = type.startsWith("cm-") && this.verdictIn(data);
      if (verdict) heard.resolve(verdict);
    };
    socket.on("message", listen);
    try {
      await socket.connect();
      if (!(await this.enqueue(kind, params))) return "failed";
      const end = await poll(() => this.ending(), { everyMs: POLL_MS, signal });
      return end?.verdict ?? (await within(socket.isOpen ? LAST_MESSAGE_MS : 0, heard.promise));
    } finally {
      socket.off("message", listen);
    }
  }

  /** False if Manager turned it down. */
  private async enqueue(kind: string, params: object): Promise<boolean> {
    const { comfy, dialect, id: ui_id } = this;
    const post = <T>(route: string, json: object): Promise<T> => comfy.http.json<T>(`${this.queue}/${route}`, { json });
    if (dialect === "batch") {
      const { failed } = await post<{ failed: string[] }>("batch", { batch_id: ui_id, [kind]: [{ ...params, ui_id }] });
      return failed.length === 0;
    }
    const ids = { ui_id, client_id: await comfy.clientId() };
    const asTask = dialect === "v4" && kind === "install";
    await (asTask ? post("task", { kind, params, ...ids }) : post(kind, { ...params, ...ids }));
    await trigger(comfy.http, `${this.queue}/start`);
    return true;
  }

  /** Undefined while the task has not ended. */
  private async ending(): Promise<{ verdict?: string } | undefined> {
    const { http } = this.comfy;
    const status = await http.json<QueueStatus>(`${this.queue}/status`);
    // Asking for the record any sooner fills the server's log with errors, on some versions.
    if (status.is_processing) return undefined;
    const verdict = await this.recordedVerdict();
    if (verdict) return { verdict };
    // Manager 3 and the legacy UI count the tasks that wait only as part of their total.
    const waiting = status.pending_count ?? status.total_count - status.done_count;
    if (!waiting) return {};
    // Its worker was just leaving when the task came.
    await trigger(http, `${this.queue}/start`);
    return undefined;
  }

  private async recordedVerdict(): Promise<string | undefined> {
    if (this.dialect === "v3") return undefined;
    const query = { [this.dialect === "batch" ? "id" : "ui_id"]: this.id };
    try {
      const record = await this.comfy.http.json<JsonObject>(`${this.queue}/history`, { query });
      return this.verdictIn(isObject(record.history) ? record.history : record);
    } catch (error) {
      // The answer for a batch that has not ended and, from 4.0 and 4.1, for any task that has.
      if (error instanceof HttpError && error.status === 400) return undefined;
      throw error;
    }
  }

  /** A record or message is about one task, or holds the results of several by their ids. */
  private verdictIn({ ui_id, result, nodepack_result, model_result }: JsonObject): string | undefined {
    const ofSeveral = [nodepack_result, model_result].filter(isObject).map((results) => results[this.id]);
    return (ui_id === this.id ? [result] : ofSeveral).find((verdict) => typeof verdict === "string");
  }
}
