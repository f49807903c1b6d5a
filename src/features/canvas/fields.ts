// A graph as a flat set of fields, so that our changes and the user's can be told apart and compared.
import { isDeepStrictEqual as isEqual } from "node:util";
import type { JsonObject } from "../../base/json.ts";
import { type Document, type Graph, type GraphNode, linkOf, subgraphsOf } from "../../workflow/document.ts";

export type Kind =
  /** Its class. It comes and goes with the node. */
  | "node"
  | "value"
  /** The values that the editor saves without a name. */
  | "unnamed"
  /** The node and output that feed an input. */
  | "link"
  | "label"
  | "title"
  | "mode"
  | "pos"
  | "size"
  | "color"
  | "bgcolor"
  | "collapsed"
  | "property"
  | "group"
  /** Anything else that a node or a graph saves. */
  | "other";

export interface Field {
  /** The ids of the instances around the node or group, outermost first, then its own. */
  path: string[];
  kind: Kind;
  name?: string;
}

/** `undefined` stands for a field that is not there. */
export interface Change extends Field {
  key: string;
  was: unknown;
  value: unknown;
}

/** By `keyOf`. */
export type Fields = Map<string, unknown>;
type Add = (kind: Kind, value: unknown, name?: string) => void;

/** These follow from the rest. */
const COUNTERS = new Set(["last_node_id", "last_link_id", "state", "revision"]);

export const keyOf = ({ path, kind, name }: Field): string => JSON.stringify([path, kind, name]);

export function fieldAt(key: string): Field {
  const [path, kind, name] = JSON.parse(key) as [string[], Kind, string | null];
  return { path, kind, name: name ?? undefined };
}

function addNode(node: GraphNode, isInstance: boolean, add: Add): void {
  const { id: _, order: __, type, title, mode, pos, size, color, bgcolor, flags, ...rest } = node;
  const { inputs = [], outputs = [], properties = {}, widgets_values, widgets_values_named = {}, ...others } = rest;
  const { collapsed, ...otherFlags } = (flags ?? {}) as JsonObject;
  // An instance that gets a copy of its subgraph to itself is still the same node.
  add("node", isInstance ? "subgraph" : type);
  const plain = { title, mode, color, bgcolor, collapsed: Boolean(collapsed) };
  for (const [kind, value] of Object.entries(plain)) add(kind as Kind, value);
  add("pos", pos && [pos[0], pos[1]]);
  add("size", size && [size[0], size[1]]);
  const named = Object.values(widgets_values_named);
  const unnamed = Object.values(widgets_values ?? {}).filter((own) => !named.some((value) => isEqual(value, own)));
  add("unnamed", unnamed.some((value) => value !== null) ? unnamed : undefined);
  for (const [name, value] of Object.entries(widgets_values_named)) add("value", value, name);
  for (const [name, value] of Object.entries(properties)) add("property", value, name);
  for (const { name, label } of inputs) add("label", label, name);
  for (const [slot, { label }] of outputs.entries()) add("label", label, `output ${slot}`);
  for (const [name, value] of Object.entries({ ...others, ...otherFlags })) add("other", value, name);
  if (isInstance) add("other", type, "subgraph");
}

export function fieldsOf(document: Document): Fields {
  const fields: Fields = new Map();
  const subgraphs = subgraphsOf(document);

  function addGraph(graph: Graph, around: string[]): void {
    const { nodes, links, groups = [], definitions: _, ...others } = graph;
    const at =
      (id: unknown): Add =>
      (kind, value, name) => {
        if (value !== undefined) fields.set(keyOf({ path: [...around, String(id)], kind, name }), value);
      };
    for (const [name, value] of Object.entries(others)) if (!COUNTERS.has(name)) at("")("other", value, name);
    for (const group of groups) at(group.id)("group", group);
    for (const node of nodes) {
      const inside = subgraphs.get(node.type);
      addNode(node, Boolean(inside), at(node.id));
      // A subgraph cannot hold itself, so a deeper path is a broken file's.
      if (inside && around.length < subgraphs.size) addGraph(inside, [...around, String(node.id)]);
    }
    const inputs = new Map(nodes.map((node) => [String(node.id), node.inputs]));
    const extensions = (graph.extra?.linkExtensions ?? []) as { id: number }[];
    const rerouted = new Set(extensions.map(({ id }) => id));
    for (const link of (links ?? []).flatMap((saved) => (saved ? linkOf(saved) : []))) {
      const from = [String(link.origin_id), link.origin_slot];
      const name = inputs.get(String(link.target_id))?.[link.target_slot]?.name ?? String(link.target_slot);
      at(link.target_id)("link", from, name);
      if (link.parentId || rerouted.has(link.id)) at(link.target_id)("other", from, `reroute to ${name}`);
    }
  }
  addGraph(document, []);
  return fields;
}

export function changesBetween(before: Fields, after: Fields): Change[] {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((key) => {
    const [was, value] = [before.get(key), after.get(key)];
    return isEqual(was, value) ? [] : { ...fieldAt(key), key, was, value };
  });
}

/** The paths, joined by colons, of the nodes that these changes add or remove. */
export function nodesThat(are: "added" | "removed", changes: Change[]): Set<string> {
  const side = are === "added" ? "was" : "value";
  return new Set(changes.flatMap((own) => (own.kind === "node" && own[side] === undefined ? own.path.join(":") : [])));
}
