import type { Hono } from "hono";
import type { Connection } from "../base/runtime/serve.ts";
import type { Server } from "./server.ts";

export type Routes = Hono<{ Bindings: Connection }>;

/** Plays a custom node. Its routes answer with and without `/api`, ahead of the mock's own. */
export type Plugin = (server: Server) => Hono | Routes;

export interface MockOptions {
  /** Default: any free port. */
  port?: number;
  /** Default: 127.0.0.1. */
  host?: string;
  /** Serve everything under a path such as `/comfy`, as a reverse proxy does. */
  prefix?: string;
  /** Headers that every route and the socket demand. */
  requireHeaders?: Record<string, string>;
  basicAuth?: { user: string; password: string };
  /** The ComfyUI release to behave like, from 0.3.64 on. */
  version?: string;
  /** Write model names, subfolders and paths with backslashes. */
  windows?: boolean;
  /** As with `--multi-user`: user ids, each with user data of its own. */
  users?: string[];
  /** A real install's `/object_info`, or the path of a file that holds it. It replaces the built-in classes. */
  objectInfo?: string | object;
  /** A folder of core templates with their `index.json`. It replaces the built-in ones. */
  templates?: string;
  /** A ComfyUI folder on disk: files under its `models/` are listed too. */
  root?: string;
  /** Speak Comfy Cloud's dialect, and demand this key. */
  cloud?: { apiKey: string };
  plugins?: Plugin[];
  faults?: Partial<Faults>;
}

export interface HttpFault {
  /** Matched against the path without prefix, `/api` or query. Default: every path. */
  path?: string | RegExp;
  method?: string;
  /** How many more requests it strikes. Default: all. */
  times?: number;
  /** Let the server act on the request first, so that only the reply is lost. */
  processed?: boolean;
  /** A status to answer with, a connection that breaks, or no answer at all. */
  reply: number | "drop" | "hang";
  /** JSON to send with that status. Default: a proxy's error page. */
  body?: unknown;
}

/** Each can be changed while the mock runs. */
export interface Faults {
  /** How long a sampler step takes. */
  stepMs: number;
  /** Keeps a job running: it stops after its first step, or before its first output node. It can still be cancelled. */
  hold: boolean;
  /** The gap between a job's last message and its history entry. */
  historyLagMs: number;
  /** A silent socket connects and then says nothing. */
  socket: "normal" | "silent" | "refused";
  /** Makes the node with this id or class raise. */
  failNode?: { node: string; message?: string; type?: string };
  http: HttpFault[];
}

/** The last release without each feature. */
const ADDED_AFTER = {
  globalSubgraphs: "0.3.66",
  queueHidesCredentials: "0.3.67",
  createTime: "0.3.68",
  previewMethod: "0.4.0",
  jobs: "0.5.1",
  comboValidation: "0.7.0",
  priceBadge: "0.9.1",
  missingNodeType: "0.11.1",
  nodeReplacements: "0.13.0",
  crossSiteCheck: "0.18.1",
  cycleCheck: "0.19.0",
  userDataMilliseconds: "0.20.1",
  uuidPromptIds: "0.24.0",
  jobCancel: "0.25.0",
} as const;

export type Feature = keyof typeof ADDED_AFTER;

export function featuresOf(version: string): Record<Feature, boolean> {
  const isAfter = (last: string): boolean => version.localeCompare(last, "en", { numeric: true }) > 0;
  const entries = Object.entries(ADDED_AFTER).map(([feature, last]) => [feature, isAfter(last)]);
  return Object.fromEntries(entries);
}
