// What a tool call can reach, and what it gives back.
import { Comfy } from "./comfy/index.ts";
import { unlessRefused } from "./errors.ts";
import { Workspace } from "./guards/workspace.ts";
import type { Settings } from "./settings.ts";
import { State } from "./state.ts";

/** Lives as long as the process. */
export interface Services {
  settings: Settings;
  comfy: Comfy;
  workspace: Workspace;
  state: State;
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
  progress(update: Progress): void;
  approve(plan: string): Promise<Approval>;
}

export type Context = Services & Caller;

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

export async function openServices(settings: Settings): Promise<Services> {
  const mock = unlessRefused(() => settings.MOCK) ? await (await import("./mock/index.ts")).startMock() : undefined;
  const state = new State(settings);
  const comfy = new Comfy(settings, mock?.url);
  const closers: (() => unknown)[] = [() => mock?.close(), () => comfy.close()];
  return {
    settings,
    comfy,
    state,
    workspace: new Workspace(settings, state),
    onClose: (work) => void closers.push(work),
    async close() {
      for (const work of closers.splice(0).reverse()) await work();
    },
  };
}
