// Linking and unlinking, with the ports chosen by type where the caller names only nodes.
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { typesFit } from "../nodes/ports.ts";
import type { Board, Outlet, Wire } from "./board.ts";
import type { LinkEnds } from "./changes.ts";
import type { Editor, End } from "./editor.ts";
import { addInput, outputFor, portFor } from "./expose.ts";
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

export interface Pair {
  from: NamedOutlet;
  to: NamedInlet;
}

/** The links that the caller can only have meant: no port is in two of them. */
export function choosePairs(source: End, target: End): Pair[] {
  const outlets = namedPorts(source, outletsOf(source.board, source.node), "output");
  const inlets = namedPorts(target, inletsOf(target.board, target.node), "input");
  const [giver, taker] = [source.board.idOf(source.node), target.board.idOf(target.node)];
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
  prefer(({ to }) => !target.board.wireAt(to));
  const hasNamesake = ({ from, to }: Pair): boolean =>
    pairs.some((other) => (other.from === from || other.to === to) && sameName(other.from, other.to));
  if (!isClear()) pairs = pairs.filter((pair) => sameName(pair.from, pair.to) || !hasNamesake(pair));
  // The inputs of a group that grows are filled in their order.
  const isNext = (pair: Pair): boolean => pairs.find(({ to }) => to.name.includes(".")) === pair;
  if (!isClear() && outlets.length === 1 && pairs.every(({ to }) => /\.\D*\d+$/.test(to.name))) prefer(isNext);
  if (isClear()) return pairs;
  const choices = pairs.map(({ from, to }) => `${portName(source.board, from)} → ${portName(target.board, to)}`);
  throw new Refusal("ambiguous", `Several links fit. Name the ports of one: ${listSome(choices)}.`);
}

/** Links two ports, through the walls of any subgraphs between them. */
export function join(editor: Editor, source: Board, target: Board, { from, to }: Pair): LinkEnds {
  const old = target.wireAt(to);
  const link = { from: portName(source, from), to: portName(target, to), was: old && endsOf(target, old).from };
  let [board, outlet]: [Board, Outlet] = [source, from];
  while (board.path.some((id, depth) => id !== target.path[depth])) {
    const outer = editor.at(board.path);
    [board, outlet] = [outer.board, outputFor(board, outer.node, { ...from, ...outlet })];
  }
  const user = board === target ? to.node : editor.at(target.path.slice(0, board.path.length + 1)).node;
  if (downstreamOf(board, user).has(outlet.node)) {
    throw new Refusal(
      "invalid_argument",
      `${link.from} → ${link.to} would make a cycle, since ${board.idOf(user)} already leads to ${board.idOf(outlet.node)}. Take a source that comes before it.`,
    );
  }
  while (board !== target) {
    const inner = editor.board(target.path.slice(0, board.path.length + 1));
    const instance = editor.at(inner.path).node;
    const known = board.outOf(outlet.node, outlet.slot).find(({ node }) => node === instance);
    let inside = outletsOf(inner, inner.entry).find(({ name }) => name === known?.input.name) as Outlet | undefined;
    if (!inside) {
      const port = addInput(inner, instance, portFor(from, to));
      board.link(outlet, port.outside);
      inside = port.inside;
    }
    [board, outlet] = [inner, inside];
  }
  target.link(outlet, to);
  return link;
}

export function connect(editor: Editor, operation: Operation): void {
  if (!operation.source || !operation.target) throw new Refusal("invalid_argument", "It needs a source and a target.");
  const [source, target] = [editor.end(operation.source), editor.end(operation.target)];
  const links = choosePairs(source, target).map((pair) => join(editor, source.board, target.board, pair));
  editor.changes.push({ kind: "linked", links });
}

export function wiresFrom(end: End): Wire[] {
  const { board, node } = end;
  return namedPorts(end, outletsOf(board, node), "output").flatMap(({ slot }) => board.outOf(node, slot));
}

export function wiresInto(end: End): Wire[] {
  const { board, node } = end;
  return namedPorts(end, inletsOf(board, node), "input").flatMap((inlet) => board.wireAt(inlet) ?? []);
}

export function disconnect(editor: Editor, operation: Operation): void {
  const [source, target] = [operation.source, operation.target].map((name) => (name ? editor.end(name) : undefined));
  const end = target ?? source;
  if (!end) throw new Refusal("invalid_argument", "It needs a target, a source or both.");
  const leaving = source && new Set(wiresFrom(source));
  const wires = target ? wiresInto(target).filter((wire) => leaving?.has(wire) ?? true) : [...(leaving ?? [])];
  const { board, node } = end;
  if (wires.length === 0) {
    const present =
      listSome((target ? board.into(node) : board.outOf(node)).map((wire) => wireName(board, wire))) || "none";
    throw new Refusal("not_found", `There is no such link. Those on that side of ${board.idOf(node)}: ${present}.`);
  }
  editor.changes.push({ kind: "unlinked", links: wires.map((wire) => endsOf(board, wire)) });
  for (const wire of wires) board.cut(wire);
}
