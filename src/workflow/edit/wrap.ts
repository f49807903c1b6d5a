// Moving nodes into a new subgraph. They keep their ids and their layout.
import { type GraphNode, MODE, type Subgraph } from "../document.ts";
import { around, boxOf, GAP, moveNode, offset } from "../layout/boxes.ts";
import { fittingSize } from "../layout/size.ts";
import type { Outlet, Wire } from "./board.ts";
import type { Editor } from "./editor.ts";
import { addInput, outputFor, portFor } from "./expose.ts";
import type { Operation } from "./operations.ts";
import { extentOf, settleNear } from "./place.ts";
import { inletAt, outletAt } from "./ports.ts";
import { requireSameWork, workOf } from "./same-work.ts";
import { idsOf, select } from "./select.ts";

function emptySubgraph(name: string): Subgraph {
  const state = { lastGroupId: 0, lastNodeId: 0, lastLinkId: 0, lastRerouteId: 0 };
  const parts = { inputs: [], outputs: [], widgets: [], nodes: [], groups: [], links: [], extra: {} };
  return { id: crypto.randomUUID(), version: 1, state, revision: 0, config: {}, name, ...parts };
}

export function wrapNodes(editor: Editor, operation: Operation): void {
  const { view } = editor;
  const before = workOf(view);
  const selection = select(editor, operation);
  const { board, nodes, frames } = selection;
  const [members, extent, wrapped] = [new Set(nodes), extentOf(selection), idsOf(selection)];
  const wires = board.wires
    .filter(({ from, node }) => members.has(from.node) || members.has(node))
    .map((wire: Wire) => ({ from: outletAt(board, wire.from), to: inletAt(board, wire) }));

  const subgraph = emptySubgraph(operation.title ?? operation.group ?? "Subgraph");
  const instance: GraphNode = { id: editor.ids.nextNode(), type: subgraph.id, flags: {}, order: 0, mode: MODE.active };
  Object.assign(instance, { inputs: [], outputs: [], properties: {}, widgets_values: [] });
  view.define(subgraph);
  for (const node of nodes) board.remove(node);
  board.add(instance);
  if (frames.length) board.graph.groups = board.graph.groups?.filter((frame) => !frames.includes(frame));
  subgraph.groups = frames;
  const path = [...board.path, String(instance.id)];
  view.forget(board.graph);

  const [outer, inner] = [board, editor.board(path)];
  for (const node of nodes) inner.add(node);
  const entering = new Map<string, Outlet>();
  for (const { from, to } of wires) {
    if (!members.has(to.node)) outer.link(outputFor(inner, instance, from), to);
    else if (members.has(from.node)) inner.link(from, to);
    else {
      // A widget keeps a port to itself, since the port holds its value for when the link gives none.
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
  editor.commit();

  const placed = editor.at(path);
  instance.size = fittingSize(view, instance);
  settleNear({ board: placed.board, nodes: [instance], frames: [] }, around(nodes.map(boxOf)), nodes);
  editor.alias(operation.as, instance);
  editor.changes.push({ kind: "wrapped", nodes: wrapped, subgraph: editor.label(placed) });

  const prefix = board.path.map((id) => `${id}:`).join("");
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
