// Reads a document against a catalogue. It caches what it finds, so call one of its `forget` methods after each edit.
import { Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { quote } from "../base/text.ts";
import type { Catalogue } from "./catalogue.ts";
import {
  BOUNDARY,
  type Document,
  type Graph,
  type GraphNode,
  graphsOf,
  type InputSlot,
  type Link,
  linkOf,
  type Subgraph,
  subgraphsOf,
} from "./document.ts";
import { type GroupSubgraph, groupAsSubgraph, groupNodeData, groupWidgets } from "./nodes/group-node.ts";
import { promotedWidgets } from "./nodes/promoted.ts";
import { readWidgets } from "./nodes/values.ts";
import type { Widget } from "./nodes/widget.ts";

export interface GraphIndex {
  nodes: Map<string, GraphNode>;
  links: Map<number, Link>;
  /** For each input of a subgraph, the inner inputs that it feeds. */
  entering: { node: GraphNode; input: InputSlot }[][];
  /** For each output of a subgraph, the link that feeds it. */
  leaving: (Link | undefined)[];
}

function indexGraph(graph: Graph): GraphIndex {
  const index: GraphIndex = { nodes: new Map(), links: new Map(), entering: [], leaving: [] };
  for (const node of graph.nodes) index.nodes.set(String(node.id), node);
  for (const saved of graph.links ?? []) {
    const link = saved && linkOf(saved);
    if (link) index.links.set(link.id, link);
  }
  const { inputs, outputs } = graph as Partial<Subgraph>;
  const linksOf = (ids: number[] | undefined): Link[] => ids?.flatMap((id) => index.links.get(id) ?? []) ?? [];
  index.entering = (inputs ?? []).map(({ linkIds }) =>
    linksOf(linkIds).flatMap((link) => {
      const node = index.nodes.get(String(link.target_id));
      const input = node?.inputs?.find((slot) => slot?.link === link.id);
      return node && input ? { node, input } : [];
    }),
  );
  index.leaving = (outputs ?? []).map(({ linkIds }) =>
    linksOf(linkIds).find((link) => Number(link.target_id) === BOUNDARY.output),
  );
  return index;
}

export function isGroupNode(graph: Graph): graph is GroupSubgraph {
  return "merged" in graph;
}

export class View {
  readonly document: Document;
  readonly catalogue: Catalogue;
  readonly #subgraphs: Map<string, Subgraph>;
  readonly #indexes = new Map<Graph, GraphIndex>();
  readonly #widgets = new Map<GraphNode, Widget[]>();
  readonly #sizes = new Map<Graph, { nodes: number; depth: number }>();

  constructor(document: Document, catalogue: Catalogue) {
    this.document = document;
    this.catalogue = catalogue;
    this.#subgraphs = subgraphsOf(document);
  }

  index(graph: Graph): GraphIndex {
    const index = this.#indexes.get(graph) ?? indexGraph(graph);
    this.#indexes.set(graph, index);
    return index;
  }

  /** What a subgraph instance or a group node holds; undefined for any other node. */
  contents({ type }: GraphNode): Subgraph | undefined {
    const known = this.#subgraphs.get(type);
    const group = known ? undefined : groupNodeData(this.document, type);
    if (group) this.#subgraphs.set(type, groupAsSubgraph(type, group, this.catalogue));
    return group ? this.#subgraphs.get(type) : known;
  }

  widgets(node: GraphNode): Widget[] {
    let widgets = this.#widgets.get(node);
    if (widgets) return widgets;
    const subgraph = this.contents(node);
    if (subgraph) this.measure(subgraph);
    if (!subgraph) widgets = readWidgets(node, this.catalogue.get(node.type));
    else widgets = isGroupNode(subgraph) ? groupWidgets(node, subgraph) : promotedWidgets(this, node, subgraph);
    this.#widgets.set(node, widgets);
    return widgets;
  }

  widget(node: GraphNode, name: string): Widget | undefined {
    for (const widget of this.widgets(node)) if (widget.name === name && !widget.editorOnly) return widget;
    return undefined;
  }

  /** For after a value has changed. */
  forgetWidgets(): void {
    this.#widgets.clear();
  }

  /** For after this graph's nodes, links or ports have changed. */
  forget(graph: Graph): void {
    this.#indexes.delete(graph);
    this.#sizes.clear();
    this.forgetWidgets();
  }

  /** Adds a subgraph definition to the document. */
  define(subgraph: Subgraph): void {
    this.document.definitions ??= {};
    this.document.definitions.subgraphs ??= [];
    this.document.definitions.subgraphs.push(subgraph);
    this.#subgraphs.set(subgraph.id, subgraph);
    this.forgetWidgets();
  }

  /** Drops the definitions of these types, and those that only they used, unless an instance is left. */
  prune(types: string[]): void {
    for (const type of types) {
      const subgraph = this.#subgraphs.get(type);
      const graphs = subgraph ? graphsOf(this.document) : [];
      if (!subgraph || graphs.some(({ nodes }) => nodes.some((node) => node.type === type))) continue;
      for (const { definitions } of graphs) {
        // The definitions that it holds may be in use elsewhere, so they take its place.
        const held = subgraph.definitions?.subgraphs ?? [];
        if (definitions?.subgraphs)
          definitions.subgraphs = definitions.subgraphs.flatMap((own) => (own === subgraph ? held : own));
      }
      this.#subgraphs.delete(type);
      this.prune(subgraph.nodes.map((node) => node.type));
    }
  }

  /** The name that the editor shows on the node. */
  title(node: GraphNode): string {
    return node.title ?? this.contents(node)?.name ?? this.catalogue.get(node.type)?.display_name ?? node.type;
  }

  /** Counts a graph's nodes as if every subgraph were expanded, without expanding any, and refuses too many. */
  measure(graph: Graph, around: Graph[] = []): { nodes: number; depth: number } {
    let size = this.#sizes.get(graph);
    if (around.includes(graph))
      throw new Refusal("invalid_workflow", `The subgraph ${quote(graph.name)} contains itself.`);
    if (around.length + (size?.depth ?? 0) > LIMITS.subgraphDepth) {
      throw new Refusal(
        "limit_exceeded",
        `Subgraphs are nested more than ${LIMITS.subgraphDepth} deep. Unpack some of them.`,
      );
    }
    if (size) return size;
    size = { nodes: graph.nodes.length, depth: 0 };
    for (const node of graph.nodes) {
      const subgraph = this.contents(node);
      const inner = subgraph && this.measure(subgraph, [...around, graph]);
      if (inner) size = { nodes: size.nodes + inner.nodes, depth: Math.max(size.depth, inner.depth + 1) };
    }
    if (size.nodes > LIMITS.expandedNodes) {
      throw new Refusal(
        "limit_exceeded",
        `The workflow has more than ${LIMITS.expandedNodes} nodes, counting those in subgraphs. Split it.`,
      );
    }
    this.#sizes.set(graph, size);
    return size;
  }
}
