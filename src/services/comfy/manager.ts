// ComfyUI-Manager, in its three dialects. It may call a task a success that did nothing, so callers confirm each result.
import { Refusal } from "../../base/errors.ts";
import { HttpError, ifFound, Unreachable } from "../../base/net/errors.ts";
import { quote } from "../../base/text.ts";
import type { Http } from "./http.ts";
import type { Comfy } from "./index.ts";
import { type Dialect, ManagerTask, ROUTES, trigger } from "./manager-queue.ts";

const POLICY = "Its security_level, in user/__manager/config.ini, may forbid this; comfyui_logs has its reason.";
const NETWORK_POLICY =
  "ComfyUI listens beyond its own machine, where Manager 4 allows this only with network_mode = personal_cloud in user/__manager/config.ini. Lowering security_level does not help; comfyui_logs has its reason.";

interface Caller {
  comfy: Comfy;
  signal: AbortSignal;
}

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

/** As Manager judges it: `--listen` with anything but one loopback address. */
function listensWidely(argv: string[]): boolean {
  return / --listen(?![ =](127\.[\d.]+|::1) )[ =]/.test(` ${argv.join(" ")} `);
}

export class Manager {
  private readonly base: string;

  constructor(
    private readonly http: Http,
    readonly version: string,
    private readonly dialect: Dialect,
  ) {
    this.base = ROUTES[dialect];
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

  /** The only models that it will fetch. Undefined from version 4, which does not show its list. */
  async listedModels(): Promise<ManagedModel[] | undefined> {
    if (this.dialect === "v4") return undefined;
    const query = { mode: "local" };
    return (await this.http.json<{ models: ManagedModel[] }>(`${this.base}/externalmodel/getlist`, { query })).models;
  }

  /** A pack by Registry id, or one that Manager lists by its git address alone. Gives Manager's complaint, if any. */
  installPack(
    { id, version, repository }: { id?: string; version?: string; repository?: string },
    caller: Caller,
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
    return this.perform("install", params, caller);
  }

  installModel(model: ManagedModel, caller: Caller): Promise<string | undefined> {
    return this.perform("install_model", { ...model, id: model.filename }, caller);
  }

  /** Returns once the server is on its way down. It does not wait for it to come back. */
  async reboot(): Promise<void> {
    try {
      await trigger(this.http, `${this.base}/manager/reboot`);
    } catch (error) {
      // The process is replaced before it can answer.
      if (!(error instanceof Unreachable) || error.cause === "refused") throw this.refusal(error, "restart ComfyUI");
    }
  }

  private async perform(kind: string, params: object, { comfy, signal }: Caller): Promise<string | undefined> {
    const verdict = await new ManagerTask(comfy, this.dialect).run(kind, params, signal).catch((error: unknown) => {
      throw this.refusal(error, "install it");
    });
    if (!verdict || verdict === "success" || verdict === "skip") return undefined;
    if (verdict !== "failed") return `${quote(verdict, 300)}. comfyui_logs has more.`;
    const argv = (await comfy.stats())?.system?.argv ?? [];
    return this.dialect !== "v3" && listensWidely(argv) ? NETWORK_POLICY : POLICY;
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
