// The ports of a node as an edit sees them: what they are called, what they carry and what may be linked.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import { type InputSpec, typeName } from "../catalogue.ts";
import { type GraphNode, isActive } from "../document.ts";
import { declaredInputs as ownInputs } from "../nodes/declared.ts";
import { inputPorts, MATCH_TYPE, outputPorts, type Port, slotType } from "../nodes/ports.ts";
import { quirkOf } from "../nodes/quirks.ts";
import { declaredInputs } from "../validate/declared.ts";
import type { View } from "../view.ts";
import type { LinkEnds } from "./changes.ts";
import type { EditableGraph, Inlet, Outlet, Wire } from "./editable-graph.ts";
import type { End } from "./session.ts";

export type NamedOutlet = Outlet & Port;
export interface NamedInlet extends Inlet, Port {
  required?: boolean;
  /** The class declares this input, given the node's current dynamic combo choices. */
  known?: boolean;
}

export function sameName(a: { name?: string }, b: { name?: string }): boolean {
  return String(a.name).toLowerCase() === String(b.name).toLowerCase();
}

/** A node whose type follows its links, such as a switch, takes what its template allows. */
function acceptedType([type, options]: InputSpec): string {
  if (type === MATCH_TYPE) return slotType((options?.template as { allowed_types?: string })?.allowed_types);
  return typeName(type);
}

/** Whether this input of a subgraph leads to one that must be linked. */
function isRequiredInside(view: View, instance: GraphNode, name: string): boolean | undefined {
  const subgraph = view.contents(instance);
  if (!subgraph) return undefined;
  const slot = subgraph.inputs?.findIndex((port) => port.name === name) ?? -1;
  return view.index(subgraph).entering[slot]?.some(({ node, input }) => {
    if (!isActive(node) || view.widget(node, input.name)) return false;
    // What a reroute or an uninstalled node needs is unknown, and its author did wire it.
    if (!view.contents(node) && !view.catalogue.has(node.type)) return true;
    return inletsOf({ view }, node).find((inlet) => inlet.name === input.name)?.required;
  });
}

/** A node's inputs. Where numbered inputs grow as they are linked, the next free one is included. */
export function inletsOf({ view }: { view: View }, node: GraphNode): NamedInlet[] {
  const def = view.catalogue.get(node.type);
  const values = Object.fromEntries(view.widgets(node).map(({ name, value }) => [name, value]));
  const declared = def ? declaredInputs(def, values) : new Map<string, never>();
  const present = inputPorts(view, node);
  const inlets = present.map((port): NamedInlet => {
    const own = declared.get(port.name);
    return {
      ...port,
      node,
      type: own ? acceptedType(own.spec) : port.type,
      required: own?.required ?? isRequiredInside(view, node, port.name),
      known: Boolean(own),
    };
  });
  const groupOf = (name: string): string => name.slice(0, name.lastIndexOf(".") + 1);
  const open = new Set(present.filter((port) => !port.declared && !port.link).map(({ name }) => groupOf(name)));
  for (const [name, { spec, required }] of declared) {
    const isMember = name.includes(".") && !view.widget(node, name) && !present.some((port) => port.name === name);
    if (!isMember || (open.has(groupOf(name)) && !required)) continue;
    inlets.push({ node, name, type: acceptedType(spec), required, known: true });
    open.add(groupOf(name));
  }
  return inlets;
}

/** An output's type. For a reroute or a switch, that is the type of what feeds it. */
function carriedType(graph: EditableGraph, start: Outlet): string {
  let { node, slot } = start;
  let carried = "*";
  for (let steps = 0; steps < 100; steps++) {
    const own = slotType(outputPorts(graph.view, node)[slot]?.type);
    if (own !== "*" && own !== MATCH_TYPE) carried = own;
    const def = graph.view.catalogue.get(node.type);
    const follows = def?.output?.[slot] === MATCH_TYPE;
    const matched = follows ? ownInputs(def).filter(({ type }) => type === MATCH_TYPE) : [];
    const passes = ["reroute", "set"].includes(quirkOf(node)?.role ?? "");
    const wire = graph.into(node).find(({ input }) => passes || matched.some(({ name }) => name === input.name));
    if (!wire) break;
    ({ node, slot } = wire.from);
  }
  return carried;
}

export function outletsOf(graph: EditableGraph, node: GraphNode): NamedOutlet[] {
  return outputPorts(graph.view, node).map((port, slot) => ({
    ...port,
    node,
    slot,
    type: carriedType(graph, { node, slot }),
  }));
}

export function outletAt(graph: EditableGraph, { node, slot }: Outlet): NamedOutlet {
  return outletsOf(graph, node)[slot] ?? { node, slot, name: String(slot), type: "*" };
}

export function inletAt(graph: EditableGraph, { node, input }: Wire): NamedInlet {
  const known = inletsOf(graph, node).find(({ name }) => name === input.name);
  return known ?? { node, name: input.name, type: slotType(input.type) };
}

/** A name from a workflow, for a reply. Anything but a single word is quoted, so that it cannot pass for our own text. */
export function plain(name: unknown): string {
  return typeof name === "string" && /^[\w.*,-]{1,60}$/.test(name) ? name : quote(name, 40);
}

export function listPorts(ports: Pick<Port, "name" | "type">[]): string {
  return (
    listSome(
      ports.map(({ name, type }) => plain(name) + (name === type ? "" : ` (${plain(type)})`)),
      20,
    ) || "none"
  );
}

/** `4.MODEL` */
export function portName(graph: EditableGraph, port: NamedOutlet | Pick<Inlet, "node" | "name">): string {
  const twins =
    "slot" in port && outputPorts(graph.view, port.node).filter(({ name }) => name === port.name).length > 1;
  return `${graph.idOf(port.node)}.${twins ? port.slot : plain(port.name)}`;
}

export function endsOf(graph: EditableGraph, { from, node, input }: Wire): LinkEnds {
  return { from: portName(graph, outletAt(graph, from)), to: portName(graph, { node, name: input.name }) };
}

export function wireName(graph: EditableGraph, wire: Wire): string {
  const { from, to } = endsOf(graph, wire);
  return `${from} → ${to}`;
}

/** The ports that the caller's name means: by name, label, number or type. All of them if there is no name. */
export function namedPorts<T extends Port>({ graph, node, port }: End, ports: T[], side: string): T[] {
  if (port === undefined) return ports;
  const is = (text: unknown): boolean => String(text).toLowerCase() === port.toLowerCase();
  const tests: ((own: T, index: number) => boolean)[] = [
    ({ name }) => name === port,
    ({ name, label }) => is(name) || is(label) || is(String(name).split(".").at(-1)),
    (_, index) => is(index),
    ({ type }) => is(type),
  ];
  const found = tests.map((test) => ports.filter(test)).find((list) => list.length > 0);
  if (found) return found;
  throw new Refusal(
    "not_found",
    `Node ${graph.idOf(node)} has no ${side} ${quote(port)}. Its ${side}s: ${listPorts(ports)}.`,
  );
}
