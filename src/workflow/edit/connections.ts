// A workflow's wiring as data: each node's ports, their types and what they are linked to.

import { broadcastLinks } from "../compile/everywhere.ts";
import { allScopes } from "../compile/scope.ts";
import { type GraphNode, MODE } from "../document.ts";
import { boxOf, groupHolds, TITLE_HEIGHT } from "../layout/boxes.ts";
import type { View } from "../view.ts";
import { EditableGraph } from "./editable-graph.ts";
import { Ids } from "./ids.ts";
import { MODES } from "./operations.ts";
import { inletsOf, outletAt, outletsOf, portName } from "./ports.ts";
import { nodesInRoles } from "./roles.ts";

export interface NodeWiring {
  id: string;
  class: string;
  title?: string;
  roles?: string[];
  mode?: string;
  group?: string;
  /** A widget has a `value`, which counts only while nothing is linked. */
  inputs: { name: string; type: string; from?: string; required?: boolean; widget?: boolean; value?: unknown }[];
  outputs: { name: string; type: string; to: string[] }[];
  pos: number[];
  size: number[];
}

/** One for each node, those inside subgraphs included, and worked out only when it is called. */
export function wiringOf(view: View): { id: string; describe(): NodeWiring }[] {
  view.measure(view.document);
  const roles = nodesInRoles(view);
  const ids = new Ids(view.document);
  return allScopes(view).flatMap(({ graph: saved, path }) => {
    const graph = new EditableGraph(view, saved, path, ids);
    const broadcasts = broadcastLinks(view, saved);
    const feeder = (node: GraphNode, name: string): string | undefined => {
      const sent = broadcasts.get(node)?.get(name);
      const origin = sent && graph.nodes.get(String(sent.origin_id));
      const from = origin ? { node: origin, slot: sent.origin_slot } : graph.wireAt({ node, name })?.from;
      return from && portName(graph, outletAt(graph, from));
    };
    return Array.from(graph.nodes.values(), (node) => {
      const id = graph.idOf(node);
      const describe = (): NodeWiring => {
        const { x, y, width, height } = boxOf(node);
        const inner = view.contents(node);
        return {
          id,
          class: inner ? "subgraph" : node.type,
          title: inner ? view.title(node) : node.title,
          roles: roles.get(id),
          mode: MODES.find((mode) => mode !== "active" && MODE[mode] === node.mode),
          group: saved.groups?.findLast((group) => groupHolds(group, node))?.title,
          inputs: inletsOf(graph, node).map(({ name, type, required, widget }) => {
            return { name, type, from: feeder(node, name), required, widget, value: view.widget(node, name)?.value };
          }),
          outputs: outletsOf(graph, node).map(({ name, type, slot }) => {
            const to = graph
              .outOf(node, slot)
              .map((wire) => portName(graph, { node: wire.node, name: wire.input.name }));
            return { name, type, to };
          }),
          pos: [x, y + TITLE_HEIGHT].map(Math.round),
          size: [width, height - TITLE_HEIGHT].map(Math.round),
        };
      };
      return { id, describe };
    });
  });
}
