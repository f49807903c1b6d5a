import type { JsonObject } from "../base/json.ts";
import { Queue } from "./engine/queue.ts";
import { Folder, type FolderType } from "./folder.ts";
import { Catalogue } from "./nodes/catalogue.ts";
import { type Faults, type Feature, featuresOf, type MockOptions } from "./options.ts";
import { Sockets } from "./sockets.ts";

export interface ReceivedRequest {
  method: string;
  /** As on the wire, with prefix and query. */
  path: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
}

const LOG_ENTRIES_KEPT = 300;
export const MAX_UPLOAD_BYTES = 100 * 1024 * 1024;

/** Everything that the mock knows. Routes, plug-ins and tests all read and change it directly. */
export class Server {
  readonly options: MockOptions;
  readonly version: string;
  readonly has: Record<Feature, boolean>;
  readonly faults: Faults;
  readonly featureFlags: JsonObject;

  readonly requests: ReceivedRequest[] = [];
  /** Each body sent to `POST /prompt`, valid or not, before any coercion. Integers beyond 2^53 are bigints. */
  readonly submitted: JsonObject[] = [];

  readonly files: Record<FolderType, Folder> = { input: new Folder(), output: new Folder(), temp: new Folder() };
  readonly userData = new Folder();
  /** By user id. Without the `users` option there is only `default`, whose folder is `userData`. */
  readonly users: Map<string, Folder>;
  /** Core templates, unless the `templates` option names a folder on disk. */
  readonly templates = new Folder();
  /** Node packs' example workflows, as `<pack>/<name>.json`. */
  readonly packTemplates = new Folder();
  /** File names by model folder. Loaders' choices follow these lists. */
  readonly models: Record<string, string[]> = {};
  /** Script paths that `/extensions` lists. */
  readonly extensions: string[] = [];
  /** As `/node_replacements` gives them. */
  readonly replacements: Record<string, JsonObject[]> = {};
  readonly logs: { t: string; m: string }[] = [];
  readonly logSubscribers = new Set<string>();

  readonly nodes: Catalogue = new Catalogue(this);
  readonly sockets: Sockets = new Sockets(this);
  queue: Queue = new Queue(this);

  constructor(options: MockOptions) {
    this.options = options;
    this.version = options.version ?? "0.33.0";
    this.has = featuresOf(this.version);
    this.faults = { stepMs: 0, hold: false, historyLagMs: 0, socket: "normal", http: [], ...options.faults };
    this.users = new Map(options.users?.map((id) => [id, new Folder()]) ?? [["default", this.userData]]);
    this.featureFlags = {
      supports_preview_metadata: true,
      supports_model_type_tags: true,
      max_upload_size: MAX_UPLOAD_BYTES,
      extension: { manager: { supports_v4: true } },
      node_replacements: this.has.nodeReplacements,
      assets: false,
    };
  }

  /** A path with the separator of the system that the mock plays. */
  native(path: string): string {
    return this.options.windows ? path.replaceAll("/", "\\") : path;
  }

  /** Where a folder of the install would be on the server's disk. */
  absolute(path: string): string {
    return this.native(`${this.options.root ?? (this.options.windows ? "C:/ComfyUI" : "/opt/ComfyUI")}/${path}`);
  }

  log(message: string, level: "INFO" | "WARNING" | "ERROR" = "INFO"): void {
    const colour = { INFO: 32, WARNING: 33, ERROR: 31 }[level];
    const entry = {
      t: new Date().toISOString().replace("Z", "000"),
      m: `\x1b[${colour}m[${level}]\x1b[0m ${message}\n`,
    };
    if (this.logs.push(entry) > LOG_ENTRIES_KEPT) this.logs.shift();
    for (const clientId of this.logSubscribers) this.sockets.send("logs", { entries: [entry], size: null }, clientId);
  }

  /** As a real restart does, this drops sockets and forgets the queue, history, cache and `temp` folder. */
  restart(): void {
    this.queue.stop();
    this.queue = new Queue(this);
    this.sockets.dropAll();
    this.files.temp.files.clear();
    this.logs.length = 0;
    this.logSubscribers.clear();
    this.log("Starting server");
  }
}
