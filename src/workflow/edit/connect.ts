// Linking and unlinking, with the ports chosen by type where the caller names only nodes.
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { typesFit } from "../nodes/ports.ts";
import type { LinkEnds } from "./changes.ts";
import type { EditableGraph, Outlet, Wire } from "./editable-graph.ts";
import { downstreamOf } from "./flow.ts";
import type { Operation } from "./operations.ts";
import {
  endsOf,
  inletsOf,
  listPorts,
  type NamedInlet,
  type NamedOutlet,
  namedPorts,
  outletsOf,
  portName,
  sameName,
  wireName,
} from "./ports.ts";
import type { EditSession, End } from "./session.ts";
import { addInput, outputFor, portFor } from "./subgraph-ports.ts";

export interface Pair {
  from: NamedOutlet;
  to: NamedInlet;
}

/** Chooses which outputs to link to which inputs. Refuses unless the choice is clear, with no port in two pairs. */
export function choosePairs(source: End, target: End): Pair[] {
  const outlets = namedPorts(source, outletsOf(source.graph, source.node), "output");
  const inlets = namedPorts(target, inletsOf(target.graph, target.node), "input");
  const [giver, taker] = [source.graph.idOf(source.node), target.graph.idOf(target.node)];
  let pairs = outlets.flatMap((from) =>
    inlets.filter((to) => typesFit(from.type, to.type)).map((to) => ({ from, to })),
  );
  if (pairs.length === 0) {
    throw new Refusal(
      "invalid_argument",
      `No types match. ${giver} gives ${listPorts(outlets)}; ${taker} takes ${listPorts(inlets)}.`,
    );
  }
  const isClear = (): boolean =>
    new Set(pairs.map(({ from }) => from)).size === pairs.length &&
    new Set(pairs.map(({ to }) => to)).size === pairs.length;
  const prefer = (test: (pair: Pair) => unknown): void => {
    if (pairs.some(test)) pairs = pairs.filter(test);
  };
  prefer(({ to }) => !to.widget);
  prefer(({ from, to }) => from.type !== "*" && to.type !== "*");
  prefer(({ to }) => !target.graph.wireAt(to));
  const hasNamesake = ({ from, to }: Pair): boolean =>
    pairs.some((other) => (other.from === from || other.to === to) && sameName(other.from, other.to));
  if (!isClear()) pairs = pairs.filter((pair) => sameName(pair.from, pair.to) || !hasNamesake(pair));
  // Numbered inputs that grow as they are linked, such as `images.image0`, are filled in order.
  const isNext = (pair: Pair): boolean => pairs.find(({ to }) => to.name.includes(".")) === pair;
  if (!isClear() && outlets.length === 1 && pairs.every(({ to }) => /\.\D*\d+$/.test(to.name))) prefer(isNext);
  if (isClear()) return pairs;
  const choices = pairs.map(({ from, to }) => `${portName(source.graph, from)} → ${portName(target.graph, to)}`);
  throw new Refusal("ambiguous", `Several links fit. Name the ports of one: ${listSome(choices)}.`);
}

/** Links two ports, adding an input or output to each subgraph that the link has to enter or leave. */
export function join(session: EditSession, source: EditableGraph, target: EditableGraph, { from, to }: Pair): LinkEnds {
  const old = target.wireAt(to);
  const link = { from: portName(source, from), to: portName(target, to), was: old && endsOf(target, old).from };
  let [graph, outlet]: [EditableGraph, Outlet] = [source, from];
  while (graph.path.some((id, depth) => id !== target.path[depth])) {
    const outer = session.at(graph.path);
    [graph, outlet] = [outer.graph, outputFor(graph, outer.node, { ...from, ...outlet })];
  }
  const user = graph === target ? to.node : session.at(target.path.slice(0, graph.path.length + 1)).node;
  if (downstreamOf(graph, user).has(outlet.node)) {
    throw new Refusal(
      "invalid_argument",
      `${link.from} → ${link.to} would make a cycle, since ${graph.idOf(user)} already leads to ${graph.idOf(outlet.node)}. Take a source that comes before it.`,
    );
  }
  while (graph !== target) {
    const inner = session.graph(target.path.slice(0, graph.path.length + 1));
    const instance = session.at(inner.path).node;
    const known = graph.outOf(outlet.node, outlet.slot).find(({ node }) => node === instance);
    let inside = outletsOf(inner, inner.entry).find(({ name }) => name === known?.input.name) as Outlet | undefined;
    if (!inside) {
      const port = addInput(inner, instance, portFor(from, to));
      graph.link(outlet, port.outside);
      inside = port.inside;
    }
    [graph, outlet] = [inner, inside];
  }
  target.link(outlet, to);
  return link;
}

export function connect(session: EditSession, operation: Operation): void {
  if (!operation.source || !operation.target) throw new Refusal("invalid_argument", "It needs a source and a target.");
  const [source, target] = [session.end(operation.source), session.end(operation.target)];
  const links = choosePairs(source, target).map((pair) => join(session, source.graph, target.graph, pair));
  session.changes.push({ kind: "linked", links });
}

export function wiresFrom(end: End): Wire[] {
  const { graph, node } = end;
  return namedPorts(end, outletsOf(graph, node), "output").flatMap(({ slot }) => graph.outOf(node, slot));
}

export function wiresInto(end: End): Wire[] {
  const { graph, node } = end;
  return namedPorts(end, inletsOf(graph, node), "input").flatMap((inlet) => graph.wireAt(inlet) ?? []);
}

export function disconnect(session: EditSession, operation: Operation): void {
  const [source, target] = [operation.source, operation.target].map((name) => (name ? session.end(name) : undefined));
  const end = target ?? source;
  if (!end) throw new Refusal("invalid_argument", "It needs a target, a source or both.");
  const leaving = source && new Set(wiresFrom(source));
  const wires = target ? wiresInto(target).filter((wire) => leaving?.has(wire) ?? true) : [...(leaving ?? [])];
  const { graph, node } = end;
  if (wires.length === 0) {
    const present =
      listSome((target ? graph.into(node) : graph.outOf(node)).map((wire) => wireName(graph, wire))) || "none";
    throw new Refusal("not_found", `There is no such link. Those on that side of ${graph.idOf(node)}: ${present}.`);
  }
  session.changes.push({ kind: "unlinked", links: wires.map((wire) => endsOf(graph, wire)) });
  for (const wire of wires) graph.cut(wire);
}
