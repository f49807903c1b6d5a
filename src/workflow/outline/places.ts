// Which group each node of a workflow belongs to.
import { allScopes } from "../compile/scope.ts";
import { type GraphNode, isActive } from "../document.ts";
import { isOn, namesOf, type Section } from "../groups/find.ts";
import { quirkOf } from "../nodes/quirks.ts";
import type { View } from "../view.ts";

export interface NodePlace {
  node: GraphNode;
  /** It and every subgraph around it are active. */
  on: boolean;
  /** The name of the smallest group around it, or else around its subgraph. Inside one, only a group that is off counts. */
  group?: string;
  /** That group or subgraph of the root graph, which is one stage of the whole. */
  stage?: string;
  /** The ids of the nodes that it is linked to. */
  users: string[];
}

/** By prompt id, the nodes that do work: no subgraph instances, notes or reroutes. */
export function placesOf(view: View, sections: Section[]): Map<string, NodePlace> {
  const names = namesOf(sections);
  const smallest = new Map<string, string | undefined>();
  for (const section of sections
    .filter((own) => own.group && (!own.scope.outer || !isOn(own)))
    .sort((a, b) => b.nodes.length - a.nodes.length))
    for (const node of section.nodes) smallest.set(section.scope.idOf(node), names.get(section));

  const all = new Map<string, NodePlace>();
  for (const scope of allScopes(view)) {
    const around = all.get(scope.path.join(":"));
    const leaving = Map.groupBy(scope.index.links.values(), ({ origin_id }) => String(origin_id));
    for (const node of scope.graph.nodes) {
      const users = leaving.get(String(node.id))?.map(({ target_id }) => [...scope.path, target_id].join(":")) ?? [];
      const group = smallest.get(scope.idOf(node)) ?? around?.group;
      const stage = around?.stage ?? (view.contents(node) ? String(view.title(node)) : group);
      all.set(scope.idOf(node), { node, on: isActive(node) && (around?.on ?? true), group, stage, users });
    }
  }
  return new Map([...all].filter(([, { node }]) => !quirkOf(node)?.role && !view.contents(node)));
}

/** The texts among a node's saved values, which is all that can be read of one that is not installed. */
export function textsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value && depth < 3
    ? Object.values(value).flatMap((inner) => textsIn(inner, depth + 1))
    : [];
}
