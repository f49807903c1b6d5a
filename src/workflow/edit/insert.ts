// Putting a new node into a link, or into a whole path.
import { Refusal } from "../../base/errors.ts";
import { allScopes } from "../compile/scope.ts";
import { type GraphNode, isActive } from "../document.ts";
import { inputPorts, outputPorts, typesFit } from "../nodes/ports.ts";
import { quirkOf } from "../nodes/quirks.ts";
import type { LinkEnds, Spliced } from "./changes.ts";
import { choosePairs, join, wiresFrom, wiresInto } from "./connect.ts";
import { createNode } from "./create.ts";
import type { Wire } from "./editable-graph.ts";
import { downstreamOf } from "./flow.ts";
import { type Found, listFound } from "./names.ts";
import type { Operation } from "./operations.ts";
import { resultOf } from "./parts/ends.ts";
import { finishPart } from "./parts/index.ts";
import { place } from "./place.ts";
import { inletsOf, type NamedOutlet, outletAt, outletsOf, plain } from "./ports.ts";
import type { EditSession, End } from "./session.ts";
import { passThroughsOf, splice } from "./splice.ts";

/** The nodes where a type begins, as MODEL does in a checkpoint loader: they have a linked output of it and no such input. */
function originsOf({ view }: EditSession, type: string): Found[] {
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
function onlyOrigin(session: EditSession, node: GraphNode): End {
  const [first] = passThroughsOf(session.graph([]), node);
  if (!first)
    throw new Refusal(
      "invalid_argument",
      `Nothing passes through ${plain(session.view.contents(node)?.name ?? node.type)}, so give a source or a target to link it to.`,
    );
  const origins = originsOf(session, first.inlet.type);
  if (origins[0] && origins.length === 1) return session.at(origins[0].path);
  const choices = origins.length ? `begins in ${listFound(session.view, origins)}` : "is not in this workflow";
  throw new Refusal(
    origins.length ? "ambiguous" : "not_found",
    `${first.inlet.type} ${choices}. Give a source or a target.`,
  );
}

/** A whole workflow is a further step, so it goes after the node that makes what is saved, if it can take that over. */
function lastStep(session: EditSession, node: GraphNode): End | undefined {
  const graph = session.graph([]);
  const result = resultOf(graph);
  const fits = result && passThroughsOf(graph, node).some(({ inlet }) => typesFit(inlet.type, result.type));
  return fits ? result.source : undefined;
}

/** The links into the target that come from the source, directly if any does, or else by way of other nodes. */
function wiresBetween(source: End, target: End): Wire[] {
  const leaving = new Set(wiresFrom(source));
  const arriving = wiresInto(target);
  const direct = arriving.filter((wire) => leaving.has(wire));
  if (direct.length) return direct;
  const after = downstreamOf(source.graph, source.node);
  const types = new Set([...leaving].map(({ from }) => outletAt(source.graph, from).type));
  return arriving.filter(({ from }) => after.has(from.node) && types.has(outletAt(target.graph, from).type));
}

/** The links that the new node goes into. There are none between ends that lie in different graphs. */
function wiresToSplice(source: End | undefined, target: End | undefined): Wire[] {
  if (source && target) return source.graph === target.graph ? wiresBetween(source, target) : [];
  if (source) return wiresFrom(source);
  return target ? wiresInto(target) : [];
}

export function linkEnds(session: EditSession, source: End | undefined, target: End | undefined): LinkEnds[] {
  if (!source || !target) return [];
  return choosePairs(source, target).map((pair) => join(session, source.graph, target.graph, pair));
}

/** The output that can feed an input of this type: the source's if it has one, or else the only one in the graph. */
function onlyOutlet({ graph, node }: End, type: string, source: End | undefined): NamedOutlet | undefined {
  // Taking one of these would make a cycle.
  const after = downstreamOf(graph, node);
  const offeredBy = (nodes: GraphNode[]): NamedOutlet[] =>
    nodes
      .filter((other) => !after.has(other))
      .flatMap((other) => outletsOf(graph, other).filter((outlet) => outlet.type === type));
  const fromSource = offeredBy(source?.graph === graph ? [source.node] : []);
  const running = [...graph.nodes.values()].filter((other) => isActive(other) && !quirkOf(other)?.role);
  const offers = fromSource.length ? fromSource : offeredBy(running);
  return offers.length === 1 ? offers[0] : undefined;
}

/**
 * Links each required input that is still free, where there is only one way to. With `takesOver` the node also takes
 * over that output's other links, as a LoRA loader on the model's path does with the CLIP.
 */
export function feedRequired(
  session: EditSession,
  self: End,
  source: End | undefined,
  takesOver: boolean,
): (LinkEnds | Spliced)[] {
  const { graph, node } = self;
  const free = inletsOf(graph, node).filter((inlet) => inlet.required && !inlet.widget && !graph.wireAt(inlet));
  return free.flatMap((to): (LinkEnds | Spliced)[] => {
    const from = onlyOutlet(self, to.type, source);
    if (!from) return [];
    const feedsItAlready = graph.outOf(from.node, from.slot).some((wire) => wire.node === node);
    if (feedsItAlready) return [];
    const ways = passThroughsOf(graph, node).filter(({ inlet }) => inlet.name === to.name);
    const spliced = takesOver ? splice(graph, graph.outOf(from.node, from.slot), ways) : [];
    return spliced.length ? spliced : [join(session, graph, graph, { from, to })];
  });
}

/** The outputs that pass a linked input on to nothing, so that the node has no effect there. */
function unusedOutlets({ graph, node }: End): NamedOutlet[] {
  return passThroughsOf(graph, node)
    .filter(({ inlet, outlet }) => graph.wireAt(inlet) && graph.outOf(node, outlet.slot).length === 0)
    .map(({ outlet }) => outlet);
}

export function insert(session: EditSession, operation: Operation): void {
  const node = createNode(session, operation);
  const target = operation.target ? session.end(operation.target) : undefined;
  let source = operation.source ? session.end(operation.source) : undefined;
  if (!source && !target) source = (operation.workflow_ref && lastStep(session, node)) || onlyOrigin(session, node);
  const { graph } = (target ?? source) as End;
  const self = { graph, node };
  graph.add(node);

  // A widget's input is spliced only when the caller named a port.
  const ways = passThroughsOf(graph, node, { widgets: Boolean(source?.port ?? target?.port) });
  const links: (LinkEnds | Spliced)[] = splice(graph, wiresToSplice(source, target), ways);
  // With no link to go into, the node is simply linked to each end that was named.
  if (links.length === 0) links.push(...linkEnds(session, source, self), ...linkEnds(session, self, target));
  links.push(...feedRequired(session, self, source, !target));

  place(graph, node);
  const unused = unusedOutlets(self).map(({ name, type }) => ({ name, type }));
  session.changes.push({ kind: "inserted", node: session.label(self), links, unused });
  if (operation.workflow_ref) finishPart(session, self, operation);
}
