import type { Graph, GraphNode } from "../document.ts";
import { type ProxyEntry, proxiesOf } from "../nodes/promoted.ts";
import { type GraphIndex, isGroupNode, type View } from "../view.ts";

/** A graph as one instance runs it. A subgraph has a scope for each of its instances. */
export class Scope {
  readonly view: View;
  readonly graph: Graph;
  readonly index: GraphIndex;
  /** The instance that holds this graph, and the scope that it stands in. */
  readonly outer?: { scope: Scope; instance: GraphNode };
  /** The ids of the instances around it, outermost first. */
  readonly path: string[];
  /** By node id, the widgets that an older file lists on the instance. */
  readonly proxied: Map<string, ProxyEntry[]>;
  readonly #prefix: string;
  readonly #inner = new Map<GraphNode, Scope>();

  constructor(view: View, graph: Graph = view.document, outer?: Scope["outer"]) {
    this.view = view;
    this.graph = graph;
    this.index = view.index(graph);
    this.outer = outer;
    this.path = outer ? outer.scope.pathOf(outer.instance) : [];
    this.proxied = Map.groupBy(outer ? proxiesOf(outer.instance) : [], (entry) => entry[0]);
    this.#prefix = this.path.map((id) => `${id}:`).join("");
  }

  pathOf(node: GraphNode): string[] {
    return [...this.path, String(node.id)];
  }

  /** The node's id in the prompt. */
  idOf(node: GraphNode): string {
    return this.#prefix + node.id;
  }

  /** The scope inside a subgraph instance or a group node; undefined for any other node. */
  inside(instance: GraphNode): Scope | undefined {
    const subgraph = this.view.contents(instance);
    if (!subgraph) return undefined;
    if (!this.#inner.has(instance))
      this.#inner.set(instance, new Scope(this.view, subgraph, { scope: this, instance }));
    return this.#inner.get(instance);
  }
}

/** The root, then the inside of every subgraph instance. */
export function allScopes(view: View): Scope[] {
  const scopes = [new Scope(view)];
  for (const scope of scopes) {
    for (const node of scope.graph.nodes) {
      const inner = scope.inside(node);
      if (inner && !isGroupNode(inner.graph)) scopes.push(inner);
    }
  }
  return scopes;
}
