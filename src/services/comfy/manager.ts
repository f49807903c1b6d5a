// ComfyUI-Manager, in its three dialects. Its 200 means only "queued", so callers confirm every result themselves.
import { poll } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { HttpError, ifFound, Unreachable } from "../../base/net/errors.ts";
import { quote } from "../../base/text.ts";
import type { Http } from "./http.ts";

const POLL_MS = 250;
const POLICY = "Its security_level, in user/__manager/config.ini, may forbid this; comfyui_logs has its reason.";

/** Version 4 with `--enable-manager-legacy-ui` takes batches in place of tasks. */
type Dialect = "v3" | "v4" | "batch";

export interface ManagedPack {
  folder: string;
  /** A commit hash for a git checkout. */
  ver?: string;
  cnr_id?: string | null;
  /** GitHub's `owner/repo`. */
  aux_id?: string | null;
  enabled: boolean;
}

/** By Registry id or, for a pack that is not there, by address. */
export type Mappings = Record<
  string,
  [classes: string[], about: { title_aux?: string; nodename_pattern?: string; preemptions?: string[] }]
>;

export interface ManagedModel {
  name: string;
  type: string;
  base: string;
  /** Below `models/`, or `default` for the usual folder of its type. */
  save_path: string;
  filename: string;
  url: string;
}

/** Undefined where the server has no Manager. */
export async function findManager(http: Http): Promise<Manager | undefined> {
  if (http.server.dialect === "cloud") return undefined;
  const versionAt = async (base: string): Promise<string | undefined> => {
    const reply = await ifFound(http.request(`${base}/manager/version`));
    return /^V?(\d[\w.-]{0,20})$/.exec((await reply?.text())?.trim() ?? "")?.[1];
  };
  const [four, three] = await Promise.all([versionAt("/api/v2"), versionAt("/api")]);
  if (!four) return three ? new Manager(http, three, "v3") : undefined;
  const mode = await ifFound(http.json<{ is_legacy_manager_ui: boolean }>("/api/v2/manager/is_legacy_manager_ui"));
  return new Manager(http, four, mode?.is_legacy_manager_ui ? "batch" : "v4");
}

export class Manager {
  private readonly base: string;

  constructor(
    private readonly http: Http,
    readonly version: string,
    private readonly dialect: Dialect,
  ) {
    this.base = dialect === "v3" ? "/api" : "/api/v2";
  }

  async installed(): Promise<ManagedPack[]> {
    const packs = await this.http.json<Record<string, ManagedPack>>(`${this.base}/customnode/installed`);
    return Object.entries(packs).map(([folder, pack]) => ({
      ...pack,
      folder,
      ver: pack.ver === "unknown" ? undefined : pack.ver,
    }));
  }

  /** `local` is the list that came with Manager. The other modes can stall on the internet. */
  mappings(signal?: AbortSignal): Promise<Mappings> {
    return this.http.json(`${this.base}/customnode/getmappings`, { query: { mode: "local" }, signal });
  }

  /** The only models that it will fetch. Version 4 does not show its list, though 4.6 holds to one. */
  async listedModels(): Promise<ManagedModel[] | undefined> {
    if (this.dialect === "v4") return undefined;
    const query = { mode: "local" };
    return (await this.http.json<{ models: ManagedModel[] }>(`${this.base}/externalmodel/getlist`, { query })).models;
  }

  /** A pack by Registry id, or one that Manager lists by its git address alone. Gives Manager's complaint, if any. */
  installPack(
    { id, version, repository }: { id?: string; version?: string; repository?: string },
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const wanted = id ? (version ?? "latest") : "unknown";
    const source = id ? { id } : { id: repository?.split("/").at(-1), files: [repository] };
    const params = {
      ...source,
      repository,
      version: wanted,
      selected_version: wanted,
      channel: "default",
      mode: "cache",
    };
    return this.perform("install", params, signal);
  }

  installModel(model: ManagedModel, signal: AbortSignal): Promise<string | undefined> {
    return this.perform("install_model", { ...model, id: model.filename }, signal);
  }

  /** Returns once the server is on its way down. It does not wait for it to come back. */
  async reboot(): Promise<void> {
    try {
      await this.trigger("/manager/reboot");
    } catch (error) {
      // The process is replaced before it can answer.
      if (!(error instanceof Unreachable) || error.cause === "refused") throw this.refusal(error, "restart ComfyUI");
    }
  }

  private async perform(kind: string, params: object, signal: AbortSignal): Promise<string | undefined> {
    const ui_id = crypto.randomUUID();
    await this.enqueue(kind, params, ui_id).catch((error: unknown) => {
      throw this.refusal(error, "install it");
    });
    const outcome = await poll(() => this.outcomeOf(ui_id), { everyMs: POLL_MS, signal });
    return outcome?.complaint;
  }

  /** Undefined while the task has not ended. */
  private async outcomeOf(ui_id: string): Promise<{ complaint?: string } | undefined> {
    const queue = await this.http.json<{ is_processing: boolean; pending_count?: number }>(
      `${this.base}/manager/queue/status`,
    );
    const result = await this.resultOf(ui_id);
    if (result === "success" || result === "skip") return {};
    if (result) return { complaint: result === "failed" ? POLICY : quote(result, 300) };
    if (queue.is_processing) return undefined;
    if (!queue.pending_count) return {};
    // Its worker was just leaving when the task came.
    await this.trigger("/manager/queue/start");
    return undefined;
  }

  private async enqueue(kind: string, params: object, ui_id: string): Promise<void> {
    const ids = { ui_id, client_id: "comfy-easel" };
    const post = <T>(route: string, json: object): Promise<T> =>
      this.http.json<T>(`${this.base}/manager/queue/${route}`, { json });
    if (this.dialect === "batch") {
      const { failed } = await post<{ failed: string[] }>("batch", { batch_id: ui_id, [kind]: [{ ...params, ui_id }] });
      if (failed.length) throw new Refusal("not_allowed", `ComfyUI-Manager refused to install it. ${POLICY}`);
      return;
    }
    const asTask = this.dialect === "v4" && kind === "install";
    await (asTask ? post("task", { kind, params, ...ids }) : post(kind, { ...params, ...ids }));
    await this.trigger("/manager/queue/start");
  }

  private async resultOf(ui_id: string): Promise<string | undefined> {
    if (this.dialect !== "v4") return undefined;
    const route = `${this.base}/manager/queue/history`;
    return (await this.http.json<{ history?: { result?: string } }>(route, { query: { ui_id } })).history?.result;
  }

  /** Builds before April 2026 take these as GET, which must still be sent only once. */
  private async trigger(route: string): Promise<void> {
    const path = this.base + route;
    if (!(await ifFound(this.http.request(path, { json: {} })))) await this.http.request(path, { once: true });
  }

  private refusal(error: unknown, to: string): unknown {
    if (!(error instanceof HttpError) || error.status >= 500) return error;
    const said = error.body ? `: ${quote(error.body, 200)}` : "";
    return new Refusal(
      "not_allowed",
      `ComfyUI-Manager ${this.version} refused to ${to} (${error.status}${said}). ${POLICY}`,
    );
  }
}
