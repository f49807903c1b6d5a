// What operations report of their work. Nodes go by their ids, and ports by names such as `4.MODEL`.
import type { JsonObject } from "../../base/json.ts";
import type { Port } from "../nodes/ports.ts";
import type { Note } from "../problem.ts";

export interface NodeLabel {
  id: string;
  /** A subgraph's own inputs and outputs have none. */
  title?: string;
}

export interface LinkEnds {
  from: string;
  to: string;
  /** The output that fed `to` before. */
  was?: string;
}

/** An output that now reaches the inputs that it fed by way of a new node's input. */
export interface Spliced {
  from: string;
  through: string;
  users: string[];
}

export type EditChange =
  | { kind: "added"; node: NodeLabel }
  | { kind: "inserted"; node: NodeLabel; links: (LinkEnds | Spliced)[]; unused: Pick<Port, "name" | "type">[] }
  | { kind: "offers"; node: string; values: { name: string; value: unknown }[]; free: Pick<Port, "name" | "type">[] }
  | { kind: "duplicated"; copies: [original: string, copy: string][] }
  | { kind: "removed"; nodes: NodeLabel[] }
  | { kind: "linked" | "unlinked" | "lost"; links: LinkEnds[] }
  | { kind: "widget"; node: string; widget: string; from: unknown; to: unknown }
  | { kind: "override"; key: string; value: unknown; targets: string[] }
  | { kind: "note"; note: Note }
  | { kind: "fields"; nodes: string[]; fields: JsonObject }
  | { kind: "moved"; nodes: string[]; relative: boolean; x: number; y: number }
  | { kind: "moved_clear" | "overlapped" | "followed"; nodes: string[] }
  | { kind: "aligned"; nodes: string[]; edge: string }
  | { kind: "arranged"; nodeCount: number; groupCount: number }
  | { kind: "grouped"; title: unknown; nodes: string[] }
  | { kind: "ungrouped"; title: unknown }
  | { kind: "wrapped" | "unwrapped"; subgraph: NodeLabel; nodes: string[] }
  | { kind: "promoted"; input: string; to: string };
