// Moving nodes into a new subgraph. They keep their ids and their layout.
import { type GraphNode, MODE, type Subgraph } from "../document.ts";
import { around, boxOf, GAP, moveNode, offset } from "../layout/boxes.ts";
import { fittingSize } from "../layout/size.ts";
import type { Outlet, Wire } from "./editable-graph.ts";
import type { Operation } from "./operations.ts";
import { extentOf, settleNear } from "./place.ts";
import { inletAt, outletAt } from "./ports.ts";
import { requireSameWork, workOf } from "./same-work.ts";
import { idsOf, select } from "./select.ts";
import type { EditSession } from "./session.ts";
import { addInput, outputFor, portFor } from "./subgraph-ports.ts";

function emptySubgraph(name: string): Subgraph {
  const state = { lastGroupId: 0, lastNodeId: 0, lastLinkId: 0, lastRerouteId: 0 };
  const parts = { inputs: [], outputs: [], widgets: [], nodes: [], groups: [], links: [], extra: {} };
  return { id: crypto.randomUUID(), version: 1, state, revision: 0, config: {}, name, ...parts };
}

export function wrapNodes(session: EditSession, operation: Operation): void {
  const { view } = session;
  const before = workOf(view);
  const selection = select(session, operation);
  const { graph, nodes, groups } = selection;
  const [members, extent, wrapped] = [new Set(nodes), extentOf(selection), idsOf(selection)];
  const wires = graph.wires
    .filter(({ from, node }) => members.has(from.node) || members.has(node))
    .map((wire: Wire) => ({ from: outletAt(graph, wire.from), to: inletAt(graph, wire) }));

  const subgraph = emptySubgraph(operation.title ?? operation.group ?? "Subgraph");
  const instance: GraphNode = { id: session.ids.nextNode(), type: subgraph.id, flags: {}, order: 0, mode: MODE.active };
  Object.assign(instance, { inputs: [], outputs: [], properties: {}, widgets_values: [] });
  view.define(subgraph);
  for (const node of nodes) graph.remove(node);
  graph.add(instance);
  if (groups.length) graph.saved.groups = graph.saved.groups?.filter((group) => !groups.includes(group));
  subgraph.groups = groups;
  const path = [...graph.path, String(instance.id)];
  view.forget(graph.saved);

  const [outer, inner] = [graph, session.graph(path)];
  for (const node of nodes) inner.add(node);
  const entering = new Map<string, Outlet>();
  for (const { from, to } of wires) {
    if (!members.has(to.node)) outer.link(outputFor(inner, instance, from), to);
    else if (members.has(from.node)) inner.link(from, to);
    else {
      // Links from one output share a port, except links into widgets: such a port also stores that widget's value.
      const key = `${from.node.id}/${from.slot}/${to.type}${to.widget ? `/${to.node.id}/${to.name}` : ""}`;
      if (!entering.has(key)) {
        const { inside, outside } = addInput(inner, instance, portFor(from, to));
        outer.link(from, outside);
        entering.set(key, inside);
      }
      inner.link(entering.get(key) as Outlet, to);
    }
  }
  const [entry, exit] = [boxOf(inner.entry), boxOf(inner.exit)];
  moveNode(inner.entry, offset(entry, { x: extent.x - GAP.across - entry.width, y: extent.y }));
  moveNode(inner.exit, offset(exit, { x: extent.x + extent.width + GAP.across, y: extent.y }));
  session.commit();

  const placed = session.at(path);
  instance.size = fittingSize(view, instance);
  settleNear({ graph: placed.graph, nodes: [instance], groups: [] }, around(nodes.map(boxOf)), nodes);
  session.alias(operation.as, instance);
  session.changes.push({ kind: "wrapped", nodes: wrapped, subgraph: session.label(placed) });

  const prefix = graph.path.map((id) => `${id}:`).join("");
  const ids = new Set(nodes.map(({ id }) => String(id)));
  const renamed = (id: string): string => {
    const rest = id.slice(prefix.length);
    const moved = id.startsWith(prefix) && (ids.has(rest) || ids.has(rest.split(":")[0] as string));
    return moved ? `${prefix}${instance.id}:${rest}` : id;
  };
  const advice =
    "Set and Get, Use Everywhere and primitive nodes must be packed together with the nodes that they feed.";
  requireSameWork(view, before, renamed, advice);
}
