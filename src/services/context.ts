// What a tool call can reach, and what it gives back.

import { LIMITS } from "../base/limits.ts";
import type { Settings } from "../base/settings.ts";
import type { Comfy } from "./comfy/index.ts";
import type { Canvases, Opened } from "./opened.ts";
import type { Servers } from "./servers.ts";
import type { State } from "./store/state.ts";
import type { WorkKinds } from "./work/kind.ts";
import type { Workspace } from "./workspace.ts";

/** How to open each kind of `workflow_ref`, by the word before its colon. */
export type ReferenceKinds = Record<string, () => Promise<{ open(name: string, context: Context): Promise<Opened> }>>;

/** Lives as long as the process. */
export interface Services {
  /** These two are of the server that the call is for. `onServer` turns to another. */
  settings: Settings;
  comfy: Comfy;
  servers: Servers;
  workspace: Workspace;
  state: State;
  references: ReferenceKinds;
  workKinds: WorkKinds;
  /** Long work goes to a process of its own. False where that could not reach the server, as with the built-in mock. */
  detachesWork: boolean;
  /** Registers work for when the process ends. */
  onClose(work: () => unknown): void;
  close(): Promise<void>;
}

export interface Progress {
  message: string;
  /** From 0 to 1, where known. */
  fraction?: number;
}

/** `unreachable` means that no person saw the question. */
export type Approval = "yes" | "no" | "unreachable";

/** Whoever is on the other end of one call: an MCP client or a terminal. */
export interface Caller {
  signal: AbortSignal;
  /** The process ends with this call, so work left in the background would be cut off. */
  oneShot: boolean;
  /** Set where several clients share the process, as over HTTP. Each has its own `run:last`. */
  session?: string;
  /** Tells a client that went away from one that cancelled the call: both abort `signal`. */
  hasLeft?(): boolean;
  /** Says that the call has read its workflow, so that edits sent after it need not wait for its end. */
  hasRead?(): void;
  /** Set where the gallery's page shows the call. `started` gives it the id of the work, before the reply does. */
  page?: { started(id: string): void };
  progress(update: Progress): void;
  approve(plan: string): Promise<Approval>;
}

/** The caller of work that nobody asked for or watches. */
export const NOBODY: Caller = {
  signal: new AbortController().signal,
  oneShot: false,
  progress() {},
  approve: async () => "unreachable",
};

export type Context = Services & Caller & { canvases?: Canvases; waitedSeconds?: number };

/** What is left of a call's wait, after the time that it has spent behind earlier calls. */
export function secondsLeft({ waitedSeconds = 0 }: Context, timeout: number = LIMITS.waitSeconds): number {
  return Math.max(0, timeout - waitedSeconds);
}

export interface Picture {
  data: Uint8Array;
  mimeType: string;
}

export interface Reply {
  /** Holds everything that the next step needs, since it is all that most clients show. */
  text: string;
  /** The same facts for programs: `--json` and `structuredContent`. */
  data?: object;
  images?: Picture[];
  /** For a failure that still has something to show, such as a job that broke halfway. */
  isError?: boolean;
}
