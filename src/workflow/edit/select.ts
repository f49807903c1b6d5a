// The nodes that an operation is about: `node`, `nodes`, or those in a `group`.
import { Refusal } from "../../base/errors.ts";
import type { GraphNode, Group } from "../document.ts";
import { groupsOf, sectionNamed } from "../groups/find.ts";
import { encloses, groupBox, groupHolds } from "../layout/boxes.ts";
import type { EditableGraph } from "./editable-graph.ts";
import type { Operation } from "./operations.ts";
import { describeNode, type EditSession } from "./session.ts";

export interface Selection {
  graph: EditableGraph;
  nodes: GraphNode[];
  /** The groups that go along: the one named and those within it, or those whose nodes are all selected. */
  groups: Group[];
}

export function findGroup(session: EditSession, name: string): { graph: EditableGraph; group: Group } {
  const { scope, group } = sectionNamed(groupsOf(session.view), name);
  const graph = session.graph(scope.path);
  return { graph, group: graph.saved.groups?.[scope.graph.groups?.indexOf(group as Group) ?? 0] as Group };
}

export function nodesIn({ saved }: EditableGraph, group: Group): GraphNode[] {
  return saved.nodes.filter((node) => groupHolds(group, node));
}

export function hasSelection({ node, nodes, group }: Operation): boolean {
  return node !== undefined || nodes !== undefined || group !== undefined;
}

export function selectedPaths(session: EditSession, { node, nodes = [], group: title }: Operation): string[][] {
  const paths = [...(node === undefined ? [] : [node]), ...nodes].map((name) => session.pathOf(name));
  if (title !== undefined) {
    const { graph, group } = findGroup(session, title);
    paths.push(...nodesIn(graph, group).map(({ id }) => [...graph.path, String(id)]));
  }
  if (paths.length === 0) throw new Refusal("invalid_argument", "It needs a node, nodes, or a group that holds some.");
  return [...new Map(paths.map((path) => [path.join(":"), path])).values()];
}

/** For an operation on the nodes of one graph. */
export function select(session: EditSession, operation: Operation): Selection {
  const placed = selectedPaths(session, operation).map((path) => session.at(path));
  const [{ graph }] = placed as [(typeof placed)[number]];
  const stranger = placed.find((other) => other.graph !== graph);
  if (stranger)
    throw new Refusal(
      "invalid_argument",
      `${describeNode(session.label(stranger))} is in another graph than the other nodes.`,
    );
  const nodes = new Set(placed.map(({ node }) => node));
  const named = operation.group === undefined ? undefined : groupBox(findGroup(session, operation.group).group);
  const groups = (graph.saved.groups ?? []).filter((group) => {
    if (named) return encloses(named, groupBox(group));
    const members = nodesIn(graph, group);
    return nodes.size > 1 && members.length > 0 && members.every((node) => nodes.has(node));
  });
  return { graph, nodes: [...nodes], groups };
}

export function idsOf({ graph, nodes }: Omit<Selection, "groups">): string[] {
  return nodes.map((node) => graph.idOf(node));
}
