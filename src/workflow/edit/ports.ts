// The ports of a node as an edit sees them: what they are called, what they carry and what may be linked.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import { type InputSpec, typeName } from "../catalogue.ts";
import type { GraphNode } from "../document.ts";
import { declaredInputs as ownInputs } from "../nodes/declared.ts";
import { inputPorts, MATCH_TYPE, outputPorts, type Port, slotType } from "../nodes/ports.ts";
import { quirkOf } from "../nodes/quirks.ts";
import { declaredInputs } from "../validate/declared.ts";
import type { Board, Inlet, Outlet, Wire } from "./board.ts";
import type { LinkEnds } from "./changes.ts";
import type { End } from "./editor.ts";

export type NamedOutlet = Outlet & Port;
export interface NamedInlet extends Inlet, Port {
  required?: boolean;
  /** The class declares it, with the node's present choices. */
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

/** With the next free member of each group of inputs that grows. */
export function inletsOf({ view }: Board, node: GraphNode): NamedInlet[] {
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
      required: own?.required,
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

/** What really comes out, for a reroute or a switch too. */
function carriedType(board: Board, start: Outlet): string {
  let { node, slot } = start;
  let carried = "*";
  for (let steps = 0; steps < 100; steps++) {
    const own = slotType(outputPorts(board.view, node)[slot]?.type);
    if (own !== "*" && own !== MATCH_TYPE) carried = own;
    const def = board.view.catalogue.get(node.type);
    const follows = def?.output?.[slot] === MATCH_TYPE;
    const matched = follows ? ownInputs(def).filter(({ type }) => type === MATCH_TYPE) : [];
    const passes = ["reroute", "set"].includes(quirkOf(node)?.role ?? "");
    const wire = board.into(node).find(({ input }) => passes || matched.some(({ name }) => name === input.name));
    if (!wire) break;
    ({ node, slot } = wire.from);
  }
  return carried;
}

export function outletsOf(board: Board, node: GraphNode): NamedOutlet[] {
  return outputPorts(board.view, node).map((port, slot) => ({
    ...port,
    node,
    slot,
    type: carriedType(board, { node, slot }),
  }));
}

export function outletAt(board: Board, { node, slot }: Outlet): NamedOutlet {
  return outletsOf(board, node)[slot] ?? { node, slot, name: String(slot), type: "*" };
}

export function inletAt(board: Board, { node, input }: Wire): NamedInlet {
  const known = inletsOf(board, node).find(({ name }) => name === input.name);
  return known ?? { node, name: input.name, type: slotType(input.type) };
}

/** A stranger's name as it is if it is plain, and otherwise as quoted data. */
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
export function portName(board: Board, port: NamedOutlet | Pick<Inlet, "node" | "name">): string {
  const twins =
    "slot" in port && outputPorts(board.view, port.node).filter(({ name }) => name === port.name).length > 1;
  return `${board.idOf(port.node)}.${twins ? port.slot : plain(port.name)}`;
}

export function endsOf(board: Board, { from, node, input }: Wire): LinkEnds {
  return { from: portName(board, outletAt(board, from)), to: portName(board, { node, name: input.name }) };
}

export function wireName(board: Board, wire: Wire): string {
  const { from, to } = endsOf(board, wire);
  return `${from} → ${to}`;
}

/** The ports that the caller's name means: by name, label, number or type. All of them if there is no name. */
export function namedPorts<T extends Port>({ board, node, port }: End, ports: T[], side: string): T[] {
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
    `Node ${board.idOf(node)} has no ${side} ${quote(port)}. Its ${side}s: ${listPorts(ports)}.`,
  );
}
