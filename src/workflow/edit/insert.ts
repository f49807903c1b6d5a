// Putting a new node into a link, or into a whole path.
import { Refusal } from "../../base/errors.ts";
import { type GraphNode, isActive } from "../document.ts";
import { inputPorts, outputPorts } from "../nodes/ports.ts";
import { quirkOf } from "../nodes/quirks.ts";
import { createNode } from "./add.ts";
import type { Wire } from "./board.ts";
import type { LinkEnds, Spliced } from "./changes.ts";
import { choosePairs, join, wiresFrom, wiresInto } from "./connect.ts";
import type { Editor, End } from "./editor.ts";
import { downstreamOf } from "./flow.ts";
import { allScopes, type Found, listFound } from "./names.ts";
import type { Operation } from "./operations.ts";
import { place } from "./place.ts";
import { inletsOf, type NamedOutlet, outletAt, outletsOf } from "./ports.ts";
import { passThroughsOf, splice } from "./splice.ts";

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

/** For a call with no source or target: the only node where the type that the new node passes on begins. */
function onlyOrigin(editor: Editor, node: GraphNode): End {
  const [first] = passThroughsOf(editor.board([]), node);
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

/** The links that the new node goes into. There are none between ends that lie in different graphs. */
function wiresToSplice(source: End | undefined, target: End | undefined): Wire[] {
  if (source && target) return source.board === target.board ? wiresBetween(source, target) : [];
  if (source) return wiresFrom(source);
  return target ? wiresInto(target) : [];
}

function linkEnds(editor: Editor, source: End | undefined, target: End | undefined): LinkEnds[] {
  if (!source || !target) return [];
  return choosePairs(source, target).map((pair) => join(editor, source.board, target.board, pair));
}

/** The output that can feed an input of this type: the source's if it has one, or else the only one in the graph. */
function onlyOutlet({ board, node }: End, type: string, source: End | undefined): NamedOutlet | undefined {
  // Taking one of these would make a cycle.
  const after = downstreamOf(board, node);
  const offeredBy = (nodes: GraphNode[]): NamedOutlet[] =>
    nodes
      .filter((other) => !after.has(other))
      .flatMap((other) => outletsOf(board, other).filter((outlet) => outlet.type === type));
  const fromSource = offeredBy(source?.board === board ? [source.node] : []);
  const running = [...board.nodes.values()].filter((other) => isActive(other) && !quirkOf(other)?.role);
  const offers = fromSource.length ? fromSource : offeredBy(running);
  return offers.length === 1 ? offers[0] : undefined;
}

/**
 * Links each required input that is still free, where there is only one way to. With `takesOver` the node also takes
 * over that output's other links, as a LoRA loader on the model's path does with the CLIP.
 */
function feedRequired(editor: Editor, self: End, source: End | undefined, takesOver: boolean): (LinkEnds | Spliced)[] {
  const { board, node } = self;
  const free = inletsOf(board, node).filter((inlet) => inlet.required && !inlet.widget && !board.wireAt(inlet));
  return free.flatMap((to): (LinkEnds | Spliced)[] => {
    const from = onlyOutlet(self, to.type, source);
    if (!from) return [];
    const feedsItAlready = board.outOf(from.node, from.slot).some((wire) => wire.node === node);
    if (feedsItAlready) return [];
    const ways = passThroughsOf(board, node).filter(({ inlet }) => inlet.name === to.name);
    const spliced = takesOver ? splice(board, board.outOf(from.node, from.slot), ways) : [];
    return spliced.length ? spliced : [join(editor, board, board, { from, to })];
  });
}

/** The outputs that pass a linked input on to nothing, so that the node has no effect there. */
function unusedOutlets({ board, node }: End): NamedOutlet[] {
  return passThroughsOf(board, node)
    .filter(({ inlet, outlet }) => board.wireAt(inlet) && board.outOf(node, outlet.slot).length === 0)
    .map(({ outlet }) => outlet);
}

export function insert(editor: Editor, operation: Operation): void {
  const node = createNode(editor, operation);
  const target = operation.target ? editor.end(operation.target) : undefined;
  let source = operation.source ? editor.end(operation.source) : undefined;
  if (!source && !target) source = onlyOrigin(editor, node);
  const { board } = (target ?? source) as End;
  const self = { board, node };
  board.add(node);

  // A widget's input is spliced only when the caller named a port.
  const ways = passThroughsOf(board, node, { widgets: Boolean(source?.port ?? target?.port) });
  const links: (LinkEnds | Spliced)[] = splice(board, wiresToSplice(source, target), ways);
  // With no link to go into, the node is simply linked to each end that was named.
  if (links.length === 0) links.push(...linkEnds(editor, source, self), ...linkEnds(editor, self, target));
  links.push(...feedRequired(editor, self, source, !target));

  place(board, node);
  const unused = unusedOutlets(self).map(({ name, type }) => ({ name, type }));
  editor.changes.push({ kind: "inserted", node: editor.label(self), links, unused });
}
