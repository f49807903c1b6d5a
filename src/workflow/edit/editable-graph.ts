// One graph whose links can be changed and then saved. A subgraph's own inputs and outputs appear here as two more
// nodes, `entry` and `exit`, so that operations need no special case for them.
import {
  BOUNDARY,
  type Graph,
  type GraphNode,
  type InputSlot,
  type Link,
  linkOf,
  type OutputSlot,
  type Subgraph,
} from "../document.ts";
import { outputPorts } from "../nodes/ports.ts";
import type { View } from "../view.ts";
import { boundaryNodes, saveBoundary } from "./boundary.ts";
import type { Ids } from "./ids.ts";
import { dropReroutes } from "./reroutes.ts";

/** One output of one node. */
export interface Outlet {
  node: GraphNode;
  slot: number;
}

/** One input of one node. */
export interface Inlet {
  node: GraphNode;
  name: string;
  type: string;
  widget?: boolean;
}

/** A link, with the nodes at its ends looked up. */
export interface Wire {
  id: number;
  from: Outlet;
  node: GraphNode;
  input: InputSlot;
}

export class EditableGraph {
  readonly view: View;
  /** The graph in the document, whose links are out of date until `save`. */
  readonly saved: Graph;
  /** The ids of the instances around it, outermost first. */
  readonly path: string[];
  readonly nodes = new Map<string, GraphNode>();
  readonly #ids: Ids;
  readonly #wires = new Map<InputSlot, Wire>();
  readonly #leaving = new Map<GraphNode, Set<Wire>>();
  /** What `save` has to write: the rest of the graph stays exactly as its author saved it. */
  readonly #changed = new Map<number, Wire | undefined>();
  readonly #origins = new Set<GraphNode>();
  readonly #removed = new Set<GraphNode>();

  constructor(view: View, graph: Graph, path: string[], ids: Ids) {
    this.view = view;
    this.saved = graph;
    this.path = path;
    this.#ids = ids;
    const { links, leaving } = view.index(graph);
    const boundary = path.length ? boundaryNodes(graph as Subgraph, leaving) : [];
    for (const node of [...graph.nodes, ...boundary]) this.nodes.set(String(node.id), node);
    // The editor can leave several links on one output of a subgraph, and heeds only the first.
    for (const link of links.values()) {
      if (Number(link.target_id) !== BOUNDARY.output || leaving.includes(link)) continue;
      const origin = this.nodes.get(String(link.origin_id));
      this.#changed.set(link.id, undefined);
      if (origin) this.#origins.add(origin);
    }
    for (const node of this.nodes.values()) {
      for (const input of node.inputs ?? []) {
        const link = links.get(input?.link as number);
        const origin = link && this.nodes.get(String(link.origin_id));
        if (origin) this.#note({ id: link.id, from: { node: origin, slot: Number(link.origin_slot) }, node, input });
      }
    }
  }

  get entry(): GraphNode {
    return this.nodes.get(String(BOUNDARY.input)) as GraphNode;
  }

  get exit(): GraphNode {
    return this.nodes.get(String(BOUNDARY.output)) as GraphNode;
  }

  isBoundary(node: GraphNode): boolean {
    return this.path.length > 0 && (node === this.entry || node === this.exit);
  }

  /** The name by which a caller finds the node. */
  idOf(node: GraphNode): string {
    return [...this.path, this.isBoundary(node) ? node.type : node.id].join(":");
  }

  get wires(): Wire[] {
    return [...this.#wires.values()];
  }

  into(node: GraphNode): Wire[] {
    return (node.inputs ?? []).flatMap((input) => this.#wires.get(input) ?? []);
  }

  outOf(node: GraphNode, slot?: number): Wire[] {
    return [...(this.#leaving.get(node) ?? [])].filter(({ from }) => slot === undefined || from.slot === slot);
  }

  wireAt({ node, name }: Pick<Inlet, "node" | "name">): Wire | undefined {
    return this.into(node).find(({ input }) => input.name === name);
  }

  /** A file may leave out an input that is not linked, so it is added if need be. */
  inputAt({ node, name, type, widget }: Inlet): InputSlot {
    const known = node.inputs?.find((slot) => slot?.name === name);
    const input = known ?? { name, type, ...(widget && { widget: { name } }), link: null };
    if (!known) node.inputs = [...(node.inputs ?? []), input];
    return input;
  }

  /** Replaces whatever fed the input. */
  link(from: Outlet, to: Inlet): void {
    this.#attach({ id: this.#ids.nextLink(), from, node: to.node, input: this.inputAt(to) });
  }

  /** Feeds these inputs from another output. Their reroutes stay if all the links that share them move together. */
  redirect(wires: Wire[], from: Outlet): void {
    const [first] = wires;
    const together = first && this.outOf(first.from.node, first.from.slot).length === wires.length;
    for (const wire of wires) this.#attach({ ...wire, from, id: together ? wire.id : this.#ids.nextLink() });
  }

  cut(wire: Wire): void {
    wire.input.link = null;
    this.#wires.delete(wire.input);
    this.#leaving.get(wire.from.node)?.delete(wire);
    this.#changed.set(wire.id, undefined);
    this.#origins.add(wire.from.node);
  }

  /** Takes an input off its node, and with it any link. */
  dropInput(node: GraphNode, input: InputSlot): void {
    const wire = this.#wires.get(input);
    if (wire) this.cut(wire);
    node.inputs = node.inputs?.filter((slot) => slot !== input);
    for (const moved of this.into(node)) this.#changed.set(moved.id, moved);
  }

  add(node: GraphNode): void {
    this.saved.nodes.push(node);
    this.nodes.set(String(node.id), node);
  }

  remove(node: GraphNode): void {
    for (const wire of [...this.into(node), ...this.outOf(node)]) this.cut(wire);
    this.#saveOutputs(node);
    this.#origins.delete(node);
    this.nodes.delete(String(node.id));
    this.#removed.add(node);
  }

  /** Writes the changes to the graph, in every place that the format repeats them. */
  save(): void {
    const graph = this.saved;
    for (const node of this.#origins) this.#saveOutputs(node);
    if (this.#removed.size) graph.nodes = graph.nodes.filter((node) => !this.#removed.has(node));
    if (this.#changed.size || this.#removed.size) this.#saveLinks();
    if (this.path.length) saveBoundary(graph as Subgraph, this.entry, this.exit);
    this.view.forget(graph);
  }

  #note(wire: Wire): void {
    this.#wires.set(wire.input, wire);
    this.#leaving.set(wire.from.node, (this.#leaving.get(wire.from.node) ?? new Set()).add(wire));
  }

  #attach(wire: Wire): void {
    const old = this.#wires.get(wire.input);
    if (old) this.cut(old);
    wire.input.link = wire.id;
    this.#note(wire);
    this.#changed.set(wire.id, wire);
    this.#origins.add(wire.from.node);
  }

  #saveOutputs(node: GraphNode): void {
    const bySlot = Map.groupBy(this.outOf(node), ({ from }) => from.slot);
    node.outputs = outputPorts(this.view, node).map(({ name, type }, slot): OutputSlot => {
      const saved = node.outputs?.[slot] ?? { name, type };
      const links = bySlot.get(slot)?.map(({ id }) => id) ?? [];
      const kept = new Set(Array.isArray(saved.links) ? saved.links : []).intersection(new Set(links));
      return links.length || saved.links ? { ...saved, links: [...new Set([...kept, ...links])] } : saved;
    });
  }

  #saveLinks(): void {
    const graph = this.saved;
    const asRows = this.path.length === 0 && graph.version !== 1;
    const removed = new Set([...this.#removed].map(({ id }) => String(id)).filter((id) => !this.nodes.has(id)));
    const dangles = (link: Link): boolean => removed.has(String(link.origin_id)) || removed.has(String(link.target_id));
    const savedForm = ({ id, from, node, input }: Wire, old?: Link): NonNullable<Graph["links"]>[number] => {
      const [origin_id, origin_slot, target_id] = [from.node.id, from.slot, node.id];
      const target_slot = node.inputs?.indexOf(input) ?? 0;
      const type = [from.node.outputs?.[from.slot]?.type, input.type].find((name) => name && name !== "*") ?? "*";
      if (asRows) return [id, origin_id, origin_slot, target_id, target_slot, type];
      return { ...old, id, origin_id, origin_slot, target_id, target_slot, type };
    };
    const gone = new Set<number>();
    const kept = (graph.links ?? []).flatMap((saved) => {
      const link = saved && linkOf(saved);
      if (!link || !(this.#changed.has(link.id) || dangles(link))) return [saved];
      const wire = this.#changed.get(link.id);
      this.#changed.delete(link.id);
      if (!wire) gone.add(link.id);
      return wire ? [savedForm(wire, link)] : [];
    });
    graph.links = [...kept, ...this.#changed.values().flatMap((wire) => (wire ? [savedForm(wire)] : []))];
    if (Array.isArray(graph.floatingLinks)) {
      graph.floatingLinks = graph.floatingLinks.filter((link) => !dangles(link ?? {}));
    }
    dropReroutes(graph, gone);
  }
}

/** Clears the links that a copied node still names. */
export function unlinked(node: GraphNode): GraphNode {
  for (const input of node.inputs ?? []) if (input) input.link = null;
  for (const output of node.outputs ?? []) if (output) output.links = [];
  return node;
}
