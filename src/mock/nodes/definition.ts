import type { JsonObject } from "../../base/json.ts";
import type { GraphNode } from "../engine/graph.ts";
import type { Job } from "../engine/queue.ts";
import type { Server } from "../server.ts";

export type Spec = [type: string | unknown[], options?: JsonObject];

export interface Inputs {
  required?: Record<string, Spec>;
  optional?: Record<string, Spec>;
  hidden?: JsonObject;
}

/** An entry of `/object_info`. */
export interface Definition extends JsonObject {
  input: Inputs;
  output: (string | unknown[])[];
  output_node?: boolean;
}

export interface NodeCall {
  server: Server;
  job: Job;
  id: string;
  node: GraphNode;
  definition: Definition;
  /** Links are replaced by what they carry. */
  inputs: JsonObject;
  /** A hash of this node's inputs and of everything upstream. */
  signature: string;
  /** Reports progress, step by step. */
  steps(count: number): Promise<void>;
}

export interface NodeResult {
  /** One for each output slot. */
  values: unknown[];
  /** The node's entry in the job's outputs. */
  ui?: Record<string, unknown[]>;
}

/** What it leaves out is made up as for any other node. */
export type Behaviour = (call: NodeCall) => Partial<NodeResult> | Promise<Partial<NodeResult>>;

export function choicesOf([type, options]: Spec): unknown[] | undefined {
  if (Array.isArray(type)) return type;
  return type === "COMBO" ? ((options?.options as unknown[]) ?? []) : undefined;
}

export function isUpload([, options]: Spec): boolean {
  return Boolean(options?.image_upload || options?.audio_upload || options?.video_upload || options?.file_upload);
}
