// What the ledger holds about a run.
import type { FailureCode } from "../../base/errors.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import type { JobError, ServerFile } from "../comfy/job.ts";

/**
 * `preparing`: its id was given out before it was checked and its inputs uploaded. `sending`: the server has not
 * confirmed it. `refused`: it turned out not to be runnable. `lost`: the server does not know it, and we saw no end.
 */
export type RunState = "preparing" | "sending" | "queued" | "succeeded" | "failed" | "cancelled" | "refused" | "lost";

export interface RunRequest {
  /** The overrides, as they were asked for. */
  values?: Record<string, unknown>;
  /** Those that set it apart from the other runs of its group. */
  varied?: Record<string, unknown>;
  seeds?: { target: string; value: number | bigint }[];
  /** Where its results go, if that was asked for. `name` has no extension; unset, it is the server's. */
  saveAs?: { folder: string; name?: string };
}

/** Something that ComfyUI passed over without failing the job. */
export interface Finding {
  /** A row of features/runs/findings.ts. */
  code: string;
  /** The nodes that it concerns. */
  nodes: string[];
  /** The first line that the log had of it, and how many there were. */
  line?: string;
  count: number;
  /** It was logged by an earlier run, whose work the server's cache has used again. */
  isRepeated?: boolean;
}

export interface Outcome {
  findings?: Finding[];
  seconds?: number;
  error?: JobError;
  refusal?: { code: FailureCode; message: string };
  texts?: { node: string; text: string }[];
  cachedNodes?: string[];
  /** Known only to the process that queued the job, since ComfyUI tells no other. */
  nodeSeconds?: Record<string, number>;
}

/** `gone`: deleted from the server. `replaced`: and its name is now another job's. `unsaved`: see the detail. */
export interface FileProblem {
  code: "gone" | "replaced" | "unsaved";
  detail?: string;
}

export interface Output extends ServerFile {
  node: string;
  /** A hash of all that the file was made from. */
  recipe?: string;
  /** The node did not run, so this is an earlier job's file. */
  isCached?: boolean;
  /** The key of the server that has it, if the call is for another. It is not stored. */
  server?: string;
  /** Where the copy on this machine is. */
  path?: string;
  bytes?: number;
  /** Of the file as the server sent it. The copy may have been edited since. */
  sha256?: string;
  /** Why there is no copy, though one was wanted. */
  problem?: FileProblem;
}

export interface NewRun {
  id: string;
  state: RunState;
  /** The server's key. */
  server: string;
  /** Whose `run:last` it is. Unset for a job that was queued some other way. */
  caller?: string;
  groupId?: string;
  ref?: string;
  /** Its files go into a folder inside this one. Unset: they are not saved. */
  folder?: string;
  request: RunRequest;
  createdAt?: number;
}

export interface Run extends NewRun {
  /** Rises with each run. */
  number: number;
  /** The id that the server knows it by: `id`, unless the server chose another. */
  jobId: string;
  /** Its end or some of its files are still to come. */
  isOpen: boolean;
  isCancelling: boolean;
  createdAt: number;
  endedAt?: number;
  outcome: Outcome;
  files: Output[];
}

export interface Graphs {
  prompt?: Prompt;
  /** The editor workflow. */
  workflow?: unknown;
}

/** Runs that were asked for together, under one id. */
export interface Group<Details = unknown> {
  id: string;
  kind: string;
  details: Details;
}

export const hasEnded = ({ state }: Run): boolean => !["preparing", "sending", "queued"].includes(state);
