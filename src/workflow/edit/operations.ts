// The edits that a caller can ask for. One flat shape serves them all, since some clients take no unions.
import type { JsonObject } from "../../base/json.ts";

export const MODES = ["active", "muted", "bypassed"] as const;
export const EDGES = ["left", "right", "top", "bottom", "row", "column"] as const;

export interface Operation {
  op: OperationName;
  node?: string;
  nodes?: string[];
  /** A group's title. It stands for the nodes in the group. */
  group?: string;
  /** The subgraph instance to work in, where no node tells. */
  inside?: string;
  node_class?: string;
  /** A workflow to add as one subgraph, in place of a `node_class`. */
  workflow_ref?: string;
  /** By input, the node or port that feeds it. */
  inputs?: JsonObject;
  /** A name by which later operations find the node that this one makes. */
  as?: string;
  source?: string;
  target?: string;
  values?: JsonObject;
  properties?: JsonObject;
  labels?: JsonObject;
  title?: string;
  mode?: (typeof MODES)[number];
  color?: string;
  collapsed?: boolean;
  pos?: number[];
  by?: number[];
  size?: number[];
  edge?: (typeof EDGES)[number];
  reconnect?: boolean;
}

const SELECTION = ["node", "nodes", "group"] as const;

/** The fields that each operation takes. Any other is refused, so that none is dropped in silence. */
export const FIELDS = {
  set: [...SELECTION, "values", "properties", "labels", "title", "mode", "color", "collapsed", "pos", "size"],
  add: ["node_class", "workflow_ref", "values", "inputs", "title", "as", "pos", "inside"],
  duplicate: [...SELECTION, "values", "title", "as"],
  insert: ["node_class", "workflow_ref", "values", "title", "as", "source", "target"],
  remove: [...SELECTION, "reconnect"],
  connect: ["source", "target"],
  disconnect: ["source", "target"],
  move: [...SELECTION, "pos", "by"],
  group: [...SELECTION, "title", "color"],
  ungroup: ["group"],
  arrange: [...SELECTION, "inside"],
  align: [...SELECTION, "edge"],
  pack: [...SELECTION, "title", "as"],
  unpack: ["node"],
  promote: ["target", "title"],
  undo: [],
} as const;

export type OperationName = keyof typeof FIELDS;

const IN_API_FORMAT = {
  operations: ["set", "add", "duplicate", "insert", "remove", "connect", "disconnect", "undo"],
  fields: [
    "op",
    "node",
    "nodes",
    "node_class",
    "workflow_ref",
    "inputs",
    "as",
    "source",
    "target",
    "values",
    "title",
    "reconnect",
  ],
};

/** The parts of an operation that an API file has no place for. */
export function needsEditorFormat(operation: Operation): string[] {
  if (!IN_API_FORMAT.operations.includes(operation.op)) return [`what ${operation.op} does`];
  if (operation.node_class?.match(/^(Markdown)?Note$/)) return ["a note"];
  return Object.entries(operation).flatMap(([key, value]) =>
    value === undefined || IN_API_FORMAT.fields.includes(key) ? [] : key,
  );
}
