// Putting a node into existing links, for the `insert` operation and for overrides that add a node.
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import type { GraphNode } from "../document.ts";
import { typesFit } from "../nodes/ports.ts";
import type { Spliced } from "./changes.ts";
import type { EditableGraph, Outlet, Wire } from "./editable-graph.ts";
import {
  inletAt,
  inletsOf,
  type NamedInlet,
  type NamedOutlet,
  outletAt,
  outletsOf,
  portName,
  sameName,
  wireName,
} from "./ports.ts";

/** An input and an output of one node that carry the same type, as a LoRA loader's `model` and `MODEL` do. */
export interface PassThrough {
  inlet: NamedInlet;
  outlet: NamedOutlet;
}

/** The links that leave one output, and the ways through the node that they could take, best first. */
interface Bundle {
  from: NamedOutlet;
  wires: Wire[];
  ways: PassThrough[];
  /** Its ways share a name with one end of its links, rather than only the type. */
  byName: boolean;
}

/** Pairs each output of the node with an input, none twice. Inputs that have a widget count only with `widgets`. */
export function passThroughsOf(graph: EditableGraph, node: GraphNode, { widgets = false } = {}): PassThrough[] {
  const inlets = inletsOf(graph, node).filter(({ widget }) => widgets || !widget);
  return outletsOf(graph, node).flatMap((outlet) => {
    // A switch can give any type, but never gives its own selector.
    const fitting = inlets.filter(
      ({ type }) => typesFit(type, outlet.type) && (outlet.type !== "*" || type !== "BOOLEAN"),
    );
    const inlet = fitting.find((own) => sameName(own, outlet)) ?? fitting.find(({ widget }) => !widget) ?? fitting[0];
    if (inlet) inlets.splice(inlets.indexOf(inlet), 1);
    return inlet ? { inlet, outlet } : [];
  });
}

/** `outlet` takes over these links from `from`, which then feeds `inlet`. With no `inlet`, the node replaces `from`. */
export function takeOver(
  graph: EditableGraph,
  from: Outlet,
  wires: Wire[],
  way: { inlet?: NamedInlet; outlet: Outlet },
): void {
  graph.redirect(wires, way.outlet);
  if (way.inlet) graph.link(from, way.inlet);
}

function bundlesOf(graph: EditableGraph, wires: Wire[], ways: PassThrough[]): Bundle[] {
  const byOutput = Map.groupBy(wires, ({ from }) => `${from.node.id}/${from.slot}`);
  return Array.from(byOutput.values(), (own) => {
    const from = outletAt(graph, (own[0] as Wire).from);
    const fitting = ways.filter(({ inlet }) => typesFit(inlet.type, from.type) && !graph.wireAt(inlet));
    const named = fitting.filter(
      ({ inlet }) => sameName(inlet, from) || own.some(({ input }) => sameName(inlet, input)),
    );
    return { from, wires: own, ways: named.length ? named : fitting, byName: named.length > 0 };
  });
}

/** Where several bundles want this way, the one that matches by name keeps it and the others take their next best. */
function settleRivals(graph: EditableGraph, bundles: Bundle[], way: PassThrough): void {
  const rivals = bundles.filter(({ ways }) => ways[0] === way);
  if (rivals.length < 2) return;
  if (rivals.filter(({ byName }) => byName).length !== 1) {
    const choices = rivals.flatMap(({ wires }) => wires.map((wire) => wireName(graph, wire)));
    throw new Refusal("ambiguous", `It could go into ${listSome(choices)}. Name the port, as in "node.port".`);
  }
  for (const rival of rivals) if (!rival.byName) rival.ways.shift();
}

/** Sends each of these links through the way that fits it. A link that fits none stays as it is. */
export function splice(graph: EditableGraph, wires: Wire[], ways: PassThrough[]): Spliced[] {
  const bundles = bundlesOf(graph, wires, ways);
  for (const way of ways) settleRivals(graph, bundles, way);
  return bundles.flatMap(({ from, wires: own, ways: [way] }) => {
    if (!way) return [];
    const users = own.map((wire) => portName(graph, inletAt(graph, wire)));
    takeOver(graph, from, own, way);
    return { from: portName(graph, from), through: portName(graph, way.inlet), users };
  });
}
