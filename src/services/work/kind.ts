// The shapes of what plugs into long work. src/tools/registry.ts lists each kind once.
import type { Proposed } from "../consent/proposal.ts";
import type { Context, Reply } from "../context.ts";

/** Work that a worker can do. `Input` and `Facts` travel between processes, so they must survive JSON. */
export interface WorkKind<Input = never, Facts = unknown> {
  /** Its key in the registry's `WORK_KINDS`. */
  name: string;
  /** Has a signal and progress of its own, and nobody to ask: get consent first. */
  perform(input: Input, context: Context): Promise<Facts>;
}

/** Work that has an id, and that callers wait for. */
export interface TaskKind<Input = never, Facts = unknown> extends WorkKind<Input, Facts> {
  /** The tool that follows it, without the prefix. */
  tool: string;
  /** The argument of that tool which takes the id. */
  idArgument: "id" | "task" | "prompt_id";
  /** It only plans. If that outlasts a call, the same call made again gets the finished plan instead of starting over. */
  isPlanning?: boolean;
  /** True for a plan that `word` only shows, and that is kept for the first call, made again, to take to consent. */
  awaitsRepeat?(facts: Facts): boolean;
  /** Runs in whichever process waits. A kind that plans returns its proposal here. */
  word(facts: Facts, context: Context): Proposed<Reply> | Promise<Proposed<Reply>>;
}

export type WorkKinds = Record<string, () => Promise<{ default: WorkKind }>>;

export interface WaitOptions {
  /** In seconds. */
  timeout?: number;
  max_images?: number;
}

/** Something with an id that `wait_for_workflow` and `interrupt_workflow` take. */
export interface IdKind {
  /** The whole ids that `given` is, or begins. It reads our own records, and asks no server. */
  find(given: string, context: Context): Promise<string[]>;
  /** The key of the server that a whole id belongs to, if our records have it. */
  serverOf(id: string, context: Context): Promise<string | undefined>;
  wait(id: string, options: WaitOptions, context: Context): Promise<Reply>;
  cancel(id: string, options: { clear_queue?: boolean }, context: Context): Promise<Reply>;
}
