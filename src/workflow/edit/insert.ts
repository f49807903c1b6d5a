// Putting a new node into a link, or into a whole path.
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { type GraphNode, isActive } from "../document.ts";
import { inputPorts, outputPorts, typesFit } from "../nodes/ports.ts";
import { quirkOf } from "../nodes/quirks.ts";
import { createNode } from "./add.ts";
import type { Board, Wire } from "./board.ts";
import { choosePairs, join, sameName, wiresFrom, wiresInto } from "./connect.ts";
import type { Editor, End } from "./editor.ts";
import { downstreamOf } from "./flow.ts";
import { allScopes, type Found, listFound } from "./names.ts";
import type { Operation } from "./operations.ts";
import { place } from "./place.ts";
import {
  inletAt,
  inletsOf,
  listPorts,
  type NamedInlet,
  type NamedOutlet,
  outletAt,
  outletsOf,
  portName,
  wireName,
} from "./ports.ts";

/** A way through the new node: in at one port, and out at another of the same type. */
interface Passage {
  inlet: NamedInlet;
  outlet: NamedOutlet;
}

function passagesOf(board: Board, node: GraphNode, throughWidgets: boolean): Passage[] {
  const inlets = inletsOf(board, node).filter(({ widget }) => throughWidgets || !widget);
  return outletsOf(board, node).flatMap((outlet) => {
    const fitting = inlets.filter(
      ({ type }) => typesFit(type, outlet.type) && (outlet.type !== "*" || type !== "BOOLEAN"),
    );
    const inlet = fitting.find((own) => sameName(own, outlet)) ?? fitting.find(({ widget }) => !widget) ?? fitting[0];
    if (inlet) inlets.splice(inlets.indexOf(inlet), 1);
    return inlet ? { inlet, outlet } : [];
  });
}

/** The nodes in which a type begins: they give it to something, and do not take it. */
function originsOf({ view }: Editor, type: string): Found[] {
  return allScopes(view).flatMap((scope) =>
    scope.graph.nodes
      .filter((node) => isActive(node) && !quirkOf(node)?.role && !view.contents(node))
      .filter((node) =>
        outputPorts(view, node).some((port, slot) => port.type === type && node.outputs?.[slot]?.links?.length),
      )
      .filter((node) => !inputPorts(view, node).some((port) => port.type === type))
      .map((node) => ({ path: scope.pathOf(node), node })),
  );
}

/** Where the caller names no place, the path of the first type that passes through, if there is just one. */
function onlyPath(editor: Editor, node: GraphNode): End {
  const [first] = passagesOf(editor.board([]), node, false);
  if (!first)
    throw new Refusal(
      "invalid_argument",
      `Nothing passes through ${node.type}, so give a source or a target to link it to.`,
    );
  const origins = originsOf(editor, first.inlet.type);
  if (origins[0] && origins.length === 1) return editor.at(origins[0].path);
  const choices = origins.length ? `begins in ${listFound(editor.view, origins)}` : "is not in this workflow";
  throw new Refusal(
    origins.length ? "ambiguous" : "not_found",
    `${first.inlet.type} ${choices}. Give a source or a target.`,
  );
}

/** The links into the target that come from the source, directly if any does, or else by way of other nodes. */
function wiresBetween(source: End, target: End): Wire[] {
  const leaving = new Set(wiresFrom(source));
  const arriving = wiresInto(target);
  const direct = arriving.filter((wire) => leaving.has(wire));
  if (direct.length) return direct;
  const after = downstreamOf(source.board, source.node);
  const types = new Set([...leaving].map(({ from }) => outletAt(source.board, from).type));
  return arriving.filter(({ from }) => after.has(from.node) && types.has(outletAt(target.board, from).type));
}

/** Sends these links through the node, each output by a passage of its own. Gives a line for each. */
function splice(board: Board, passages: Passage[], wires: Wire[]): string[] {
  const bundles = [...Map.groupBy(wires, ({ from }) => `${from.node.id}/${from.slot}`).values()].map((bundle) => {
    const from = outletAt(board, (bundle[0] as Wire).from);
    const fitting = passages.filter(({ inlet }) => typesFit(inlet.type, from.type) && !board.wireAt(inlet));
    const named = fitting.filter(
      ({ inlet }) => sameName(inlet, from) || bundle.some(({ input }) => sameName(inlet, input)),
    );
    return { bundle, from, fitting: named.length ? named : fitting, named: named.length > 0 };
  });
  for (const passage of passages) {
    const rivals = bundles.filter(({ fitting }) => fitting[0] === passage);
    const favoured = rivals.filter(({ named }) => named);
    if (rivals.length < 2 || favoured.length === 1) {
      if (favoured.length) for (const rival of rivals) if (!rival.named) rival.fitting.shift();
      continue;
    }
    const choices = rivals.flatMap(({ bundle }) => bundle.map((wire) => wireName(board, wire)));
    throw new Refusal("ambiguous", `It could go into ${listSome(choices)}. Name the port, as in "node.port".`);
  }
  return bundles.flatMap(({ bundle, from, fitting: [passage] }) => {
    if (!passage) return [];
    const users = bundle.map((wire) => portName(board, inletAt(board, wire)));
    board.redirect(bundle, passage.outlet);
    board.link(from, passage.inlet);
    return `${portName(board, from)} → ${portName(board, passage.inlet)} → ${listSome(users, 6)}`;
  });
}

/** Feeds each input that the node cannot do without, where the source or else just one output offers its type. */
function feedTheRest(
  editor: Editor,
  board: Board,
  node: GraphNode,
  source: End | undefined,
  wholePath: boolean,
): string[] {
  const needed = inletsOf(board, node).filter((inlet) => inlet.required && !inlet.widget && !board.wireAt(inlet));
  return needed.flatMap((to) => {
    const after = downstreamOf(board, node);
    const offers = (nodes: GraphNode[]): NamedOutlet[] =>
      nodes
        .filter((own) => !after.has(own))
        .flatMap((own) => outletsOf(board, own).filter(({ type }) => type === to.type));
    const own = offers(source?.board === board ? [source.node] : []);
    const others = [...board.nodes.values()].filter((other) => isActive(other) && !quirkOf(other)?.role);
    const [from, rival] = own.length ? own : offers(others);
    if (!from || rival || board.into(node).some((wire) => wire.from.node === from.node && wire.from.slot === from.slot))
      return [];
    const users = wholePath ? board.outOf(from.node, from.slot) : [];
    const spliced = splice(
      board,
      passagesOf(board, node, false).filter(({ inlet }) => inlet.name === to.name),
      users,
    );
    return spliced.length ? spliced : join(editor, board, board, { from, to });
  });
}

export function insert(editor: Editor, operation: Operation): void {
  const node = createNode(editor, operation);
  const target = operation.target ? editor.end(operation.target) : undefined;
  const source = operation.source ? editor.end(operation.source) : target ? undefined : onlyPath(editor, node);
  const { board } = (target ?? source) as End;
  board.add(node);
  const passages = passagesOf(board, node, Boolean(source?.port ?? target?.port));
  const wires = !target
    ? wiresFrom(source as End)
    : source?.board === board
      ? wiresBetween(source, target)
      : source
        ? []
        : wiresInto(target);
  const lines = splice(board, passages, wires);
  if (lines.length === 0) {
    const self = { board, node };
    const link = (from: End, to: End): string[] =>
      choosePairs(from, to).map((pair) => join(editor, from.board, to.board, pair));
    lines.push(...(source ? link(source, self) : []), ...(target ? link(self, target) : []));
  }
  lines.push(...feedTheRest(editor, board, node, source, !target));
  place(board, node);
  const idle = passagesOf(board, node, false).filter(
    ({ inlet, outlet }) => board.wireAt(inlet) && board.outOf(node, outlet.slot).length === 0,
  );
  if (idle.length) lines.push(`nothing uses its ${listPorts(idle.map(({ outlet }) => outlet))}`);
  editor.changes.push(`Inserted ${editor.describe({ board, node })}: ${lines.join("; ")}`);
}
