// The nodes that an operation is about: `node`, `nodes`, or those in a `group`.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { GraphNode, Group } from "../document.ts";
import { encloses, groupBox, groupHolds } from "../layout/boxes.ts";
import type { EditableGraph } from "./editable-graph.ts";
import { allScopes } from "./names.ts";
import type { Operation } from "./operations.ts";
import { describeNode, type EditSession } from "./session.ts";

export interface Selection {
  graph: EditableGraph;
  nodes: GraphNode[];
  /** The groups that go along: the one named and those within it, or those whose nodes are all selected. */
  groups: Group[];
}

/** Groups that share a title are told apart by a number, as in `Sampling#2`. */
export function findGroup(session: EditSession, name: string): { graph: EditableGraph; group: Group } {
  const all = allScopes(session.view).flatMap((scope) =>
    (scope.graph.groups ?? []).map(({ title }, index) => ({ title: String(title), index, path: scope.path })),
  );
  const byTitle = Map.groupBy(all, ({ title }) => title.trim().toLowerCase());
  const [, title = name, number] = byTitle.has(name.trim().toLowerCase()) ? [] : (/^(.*)#(\d+)$/s.exec(name) ?? []);
  const found = byTitle.get(title.trim().toLowerCase()) ?? [];
  if (found.length > 1 && !number) {
    const choices = found.map(
      ({ path }, at) => quote(`${title}#${at + 1}`) + (path.length ? ` in ${path.join(":")}` : ""),
    );
    throw new Refusal("ambiguous", `Several groups have that title. Name one: ${listSome(choices)}.`);
  }
  const chosen = found[Number(number ?? 1) - 1];
  if (!chosen) {
    throw new Refusal(
      "not_found",
      `There is no group ${quote(name)}. Groups: ${listSome(all.map((own) => quote(own.title, 40))) || "none"}.`,
    );
  }
  const graph = session.graph(chosen.path);
  return { graph, group: graph.saved.groups?.[chosen.index] as Group };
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
