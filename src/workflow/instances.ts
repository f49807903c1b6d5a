// Finding a node by its path, and giving an instance a definition of its own before its inside is changed.
import { Refusal } from "../errors.ts";
import { quote } from "../text.ts";
import { Scope } from "./compile/scope.ts";
import { type Document, type Graph, type GraphNode, graphsOf, subgraphsOf } from "./document.ts";
import type { View } from "./view.ts";

function noSuchNode(path: string[]): Refusal {
  return new Refusal(`The workflow has no node ${quote(path.join(":"))}.`);
}

export function nodeAt(view: View, path: string[]): { scope: Scope; node: GraphNode } {
  let scope: Scope | undefined = new Scope(view);
  for (const [depth, id] of path.entries()) {
    const node: GraphNode | undefined = scope?.index.nodes.get(id);
    if (!scope || !node) break;
    if (depth === path.length - 1) return { scope, node };
    scope = scope.inside(node);
  }
  throw noSuchNode(path);
}

/** The graph inside these instances, copied first wherever another instance shares it. */
export function ownGraph(document: Document, instances: string[]): Graph {
  let graph: Graph = document;
  for (const id of instances) {
    const instance: GraphNode | undefined = graph.nodes.find((node) => String(node.id) === id);
    if (!instance) throw noSuchNode(instances);
    const subgraph = subgraphsOf(document).get(instance.type);
    if (!subgraph)
      throw new Refusal(
        `Node ${id} is not a subgraph, so nothing inside it can be changed. Set the node's own values.`,
      );
    graph = subgraph;
    if (!graphsOf(document).some(({ nodes }) => nodes.some((node) => node !== instance && node.type === instance.type)))
      continue;
    const { definitions: _, ...shared } = subgraph;
    const copy = { ...structuredClone(shared), id: crypto.randomUUID() };
    document.definitions?.subgraphs?.push(copy);
    instance.type = copy.id;
    graph = copy;
  }
  return graph;
}
