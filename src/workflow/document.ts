// The UI format, as the editor saves it. A document is the parsed JSON itself, never a normalised copy,
// so keys that are not declared here survive, and loading then saving changes no value.
import type { JsonObject } from "../base/json.ts";
import type { Prompt } from "./prompt.ts";

export type NodeId = number | string;
/** A type name, several joined by commas, or in old files a combo's choices or a number. */
export type SlotType = string | number | unknown[];
/** Old files write a pair as an object keyed `0` and `1`. */
export type Pair = { 0: number; 1: number };

export const MODE = { active: 0, muted: 2, bypassed: 4 } as const;

/** The ids that stand for a subgraph's own inputs and outputs in its links. */
export const BOUNDARY = { input: -10, output: -20 } as const;

export interface InputSlot extends JsonObject {
  name: string;
  type?: SlotType;
  label?: string;
  link?: number | null;
  widget?: { name: string };
}

export interface OutputSlot extends JsonObject {
  name?: string;
  type?: SlotType;
  label?: string;
  links?: number[] | null;
}

export interface GraphNode extends JsonObject {
  id: NodeId;
  /** A class name, a subgraph's id, or `workflow>Name` for an old group node. */
  type: string;
  title?: string;
  mode?: number;
  pos?: Pair;
  size?: Pair;
  inputs?: InputSlot[];
  outputs?: OutputSlot[];
  properties?: JsonObject;
  widgets_values?: unknown[] | JsonObject;
  widgets_values_named?: JsonObject;
}

export interface Link extends JsonObject {
  id: number;
  origin_id: NodeId;
  origin_slot: number;
  target_id: NodeId;
  target_slot: number;
  type?: SlotType;
}

export type LinkRow = [id: number, origin: NodeId, output: number, target: NodeId, input: number, type?: SlotType];

/** A frame drawn around nodes. It has no effect on what runs. */
export interface Group extends JsonObject {
  id?: number;
  title: string;
  bounding: [x: number, y: number, width: number, height: number];
  color?: string;
}

export interface Graph extends JsonObject {
  nodes: GraphNode[];
  /** One file can hold both shapes: rows at the root, objects in subgraphs. */
  links?: (Link | LinkRow | null)[];
  groups?: Group[];
  extra?: JsonObject;
  definitions?: { subgraphs?: Subgraph[] };
}

export interface SubgraphPort extends JsonObject {
  id?: string;
  name: string;
  type?: SlotType;
  label?: string;
  linkIds?: number[];
}

export interface Subgraph extends Graph {
  id: string;
  name?: string;
  inputs?: SubgraphPort[];
  outputs?: SubgraphPort[];
}

export interface Document extends Graph {
  id?: string;
  version?: number;
  last_node_id?: NodeId;
  last_link_id?: number;
}

export type WorkflowFile = { format: "ui"; document: Document } | { format: "api"; prompt: Prompt };

/** What the editor does to a value around each run. */
export const CONTROL_MODES = ["fixed", "increment", "decrement", "randomize", "increment-wrap"] as const;
export type ControlMode = (typeof CONTROL_MODES)[number];

/** One widget of one node. */
export interface WidgetAddress {
  /** The ids of the subgraph instances around the node, outermost first, then its own. */
  path: string[];
  widget: string;
}

export function isActive({ mode }: GraphNode): boolean {
  return mode !== MODE.muted && mode !== MODE.bypassed;
}

export function linkOf(saved: Link | LinkRow): Link {
  if ("origin_id" in saved) return saved;
  const { 0: id, 1: origin_id, 2: origin_slot, 3: target_id, 4: target_slot, 5: type } = saved;
  return { id, origin_id, origin_slot, target_id, target_slot, type };
}

/** Every subgraph definition by id, those held inside other definitions included. */
export function subgraphsOf(document: Document): Map<string, Subgraph> {
  const subgraphs = new Map(document.definitions?.subgraphs?.map((subgraph) => [subgraph.id, subgraph]));
  for (const { definitions } of subgraphs.values()) {
    for (const inner of definitions?.subgraphs ?? []) if (!subgraphs.has(inner.id)) subgraphs.set(inner.id, inner);
  }
  return subgraphs;
}

/** The root graph, then each subgraph definition. */
export function graphsOf(document: Document): Graph[] {
  return [document, ...subgraphsOf(document).values()];
}
