// The ComfyUI client. It connects to nothing until it is asked something.

import { ifFound } from "../../base/net/errors.ts";
import type { Settings } from "../../base/settings.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { NodeCatalogue } from "./catalogue.ts";
import { ServerFiles } from "./files.ts";
import { Http } from "./http.ts";
import type { Job } from "./job.ts";
import { CloudJobs, type Jobs, LocalJobs } from "./jobs.ts";
import type { LogEntry } from "./log.ts";
import { type Server, serverFrom } from "./server.ts";
import { Socket } from "./socket.ts";
import { Tracker } from "./tracker.ts";
import { checkAnswers } from "./v2/api.ts";
import { borrowLists, type Lists } from "./v2/borrowed.ts";
import { V2Jobs } from "./v2/jobs.ts";

export interface SystemStats {
  system: {
    comfyui_version?: string;
    os?: string;
    python_version?: string;
    pytorch_version?: string;
    argv?: string[];
    ram_total?: number;
    required_frontend_version?: string;
    comfy_package_versions?: { name: string; installed?: string }[];
  };
  devices?: { name: string; type: string; vram_total: number; vram_free: number }[];
}

/** What API v2 does not tell, and so has to come from elsewhere. */
export interface Surroundings {
  named(name: string): Comfy;
  /** The jobs that our records have as unfinished on the server with this key. */
  openJobs(key: string): Promise<string[]>;
}

/** For a client that only checks its server. */
const ALONE: Surroundings = {
  named(name) {
    throw new Error(`The server ${name} cannot be reached from a client on its own`);
  },
  openJobs: async () => [],
};

export class Comfy {
  readonly http: Http;
  readonly files: ServerFiles;
  readonly socket: Socket;
  readonly tracker: Tracker;
  private listed?: Lists;
  private described?: Server;
  private identity?: Promise<{ owner: string; clientId: string }>;

  constructor(
    private readonly settings: Settings,
    private readonly mockUrl?: string,
    private readonly surroundings = ALONE,
  ) {
    this.http = new Http(() => this.server);
    this.files = new ServerFiles(this.http, () => this.lists.http);
    this.socket = new Socket(this.http, () => this.clientId());
    this.tracker = new Tracker(this.socket);
    this.socket.on("opened", () => void this.subscribeToLog().catch(() => {}));
    this.socket.on("lost", () => this.catalogue.forget());
  }

  /** Read on first use, so that start-up survives a bad setting and `status` can report it. */
  get server(): Server {
    this.described ??= serverFrom(this.settings, this.mockUrl);
    return this.described;
  }

  get catalogue(): NodeCatalogue {
    return this.lists.catalogue;
  }

  private get lists(): Lists {
    const { http, server } = this;
    this.listed ??=
      server.dialect === "v2"
        ? borrowLists(http, this.surroundings.named)
        : { http, catalogue: new NodeCatalogue(http) };
    return this.listed;
  }

  get jobs(): Jobs {
    if (this.server.dialect === "v2") return new V2Jobs(this.http, () => this.surroundings.openJobs(this.server.key));
    return this.server.dialect === "cloud" ? new CloudJobs(this.http) : new LocalJobs(this.http);
  }

  stats(timeoutMs?: number): Promise<SystemStats> {
    if (this.server.dialect === "v2") return checkAnswers(this.http, timeoutMs).then(() => ({ system: {} }));
    return this.http.json("/api/system_stats", { timeoutMs });
  }

  /** The ids of running jobs, then of pending ones. Unlike `jobs.queue`, it can be given less time. */
  async queuedIds(timeoutMs?: number): Promise<string[]> {
    type Queue = Record<"queue_running" | "queue_pending", [position: number, id: string][]>;
    const queue = await this.http.json<Queue>("/api/queue", { timeoutMs });
    return [...queue.queue_running, ...queue.queue_pending].map(([, id]) => id);
  }

  async deleteFromHistory(ids: string[]): Promise<void> {
    await this.http.json("/api/history", { json: { delete: ids } });
  }

  /** Only sets a flag, which the server reads between jobs. */
  async freeMemory(): Promise<void> {
    await this.http.json("/api/free", { json: { unload_models: true, free_memory: true } });
  }

  /** The end of the server's log; undefined where it shares none. */
  async logEntries(timeoutMs = 5000): Promise<LogEntry[] | undefined> {
    return (await ifFound(this.http.json<{ entries: LogEntry[] }>("/internal/logs/raw", { timeoutMs })))?.entries;
  }

  /** Where the server reads each kind of file, such as `custom_nodes`; undefined where a proxy hides the route. */
  folderPaths(timeoutMs?: number): Promise<Record<string, string[] | undefined> | undefined> {
    return ifFound(this.http.json("/internal/folder_paths", { timeoutMs }));
  }

  /** Every class that the server has loaded in its present life, though their choices may be out of date. */
  async loadedClasses(): Promise<Catalogue> {
    const asked = performance.now();
    await this.socket.connect();
    return this.catalogue.all({ since: this.socket.isOpen ? this.socket.openedAt : asked });
  }

  /** Unique to this process, since two sockets with one id silence each other. */
  async clientId(): Promise<string> {
    return (await this.identify()).clientId;
  }

  /** Whether this user queued the job through us, in this process or another. */
  async isOurs(job: Job): Promise<boolean> {
    // API v2 shows us no jobs but our own.
    if (this.server.dialect === "v2") return true;
    return this.tracker.knows(job.id) || Boolean(job.clientId?.startsWith((await this.identify()).owner));
  }

  close(): void {
    this.socket.close();
  }

  private async subscribeToLog(): Promise<void> {
    if (this.server.dialect !== "comfyui") return;
    const json = { clientId: await this.clientId(), enabled: true };
    await this.http.json("/internal/logs/subscribe", { method: "PATCH", json });
    this.tracker.hearsLog = this.socket.isOpen;
  }

  private identify(): Promise<{ owner: string; clientId: string }> {
    this.identity ??= Promise.all([import("../../base/hash.ts"), import("node:os")]).then(
      ([{ sha256 }, { hostname }]) => {
        const owner = `comfy-easel-${sha256(hostname() + this.settings.file).slice(0, 12)}-`;
        return { owner, clientId: owner + crypto.randomUUID().slice(-12) };
      },
    );
    return this.identity;
  }
}
