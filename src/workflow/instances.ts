// Finding a node by its path, and giving an instance a definition of its own before its inside is changed.
import { Refusal } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { Scope } from "./compile/scope.ts";
import { type Graph, type GraphNode, graphsOf, type Subgraph } from "./document.ts";
import { isGroupNode, type View } from "./view.ts";

function noSuchNode(path: string[]): Refusal {
  return new Refusal("not_found", `The workflow has no node ${quote(path.join(":"))}.`);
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
export function ownGraph(view: View, instances: string[]): Graph {
  const { document } = view;
  let graph: Graph = document;
  for (const id of instances) {
    const instance: GraphNode | undefined = view.index(graph).nodes.get(id);
    if (!instance) throw noSuchNode(instances);
    const subgraph = view.contents(instance);
    if (!subgraph || isGroupNode(subgraph)) {
      throw new Refusal(
        "unsupported",
        `Node ${id} is not a subgraph, so nothing inside it can be changed. Set the node's own values.`,
      );
    }
    const isOther = (node: GraphNode): boolean => node !== instance && node.type === instance.type;
    graph = graphsOf(document).some(({ nodes }) => nodes.some(isOther)) ? fork(view, instance, subgraph) : subgraph;
  }
  return graph;
}

function fork(view: View, instance: GraphNode, { definitions: _, ...shared }: Subgraph): Subgraph {
  const copy = { ...structuredClone(shared), id: crypto.randomUUID() };
  instance.type = copy.id;
  view.define(copy);
  return copy;
}
