// The `add` operation.
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { groupHolds } from "../layout/boxes.ts";
import type { LinkEnds } from "./changes.ts";
import { createNode } from "./create.ts";
import type { EditableGraph } from "./editable-graph.ts";
import { feedRequired, linkEnds } from "./insert.ts";
import type { Operation } from "./operations.ts";
import { resultOf } from "./parts/ends.ts";
import { finishPart } from "./parts/index.ts";
import { place } from "./place.ts";
import type { EditSession, Placed } from "./session.ts";

function linkInputs(session: EditSession, self: Placed, { inputs = {} }: Operation): LinkEnds[] {
  return Object.entries(inputs).flatMap(([port, given]) => {
    // A link as API format writes it is `["8", 0]`.
    const source = Array.isArray(given) && given.length === 2 ? given.join(".") : given;
    if (typeof source === "string" || typeof source === "number")
      return linkEnds(session, session.end(String(source)), { ...self, port });
    throw new Refusal("invalid_argument", `The input ${quote(port)} takes a node or node.port. Values go in "values".`);
  });
}

export function graphInside(session: EditSession, inside: string | undefined): EditableGraph {
  return session.graph(inside === undefined ? [] : session.pathOf(inside));
}

export function add(session: EditSession, operation: Operation): void {
  const graph = graphInside(session, operation.inside);
  const node = createNode(session, operation);
  graph.add(node);
  const self = { graph, node };
  const links = linkInputs(session, self, operation);
  if (operation.workflow_ref)
    links.push(...(feedRequired(session, self, resultOf(graph)?.source, false) as LinkEnds[]));
  if (operation.pos) node.pos = [...operation.pos] as [number, number];
  else {
    place(graph, node);
    session.unplaced.set(String(node.id), node.pos);
  }
  session.changes.push({ kind: "added", node: session.label(self) });
  if (links.length) session.changes.push({ kind: "linked", links });
  if (operation.workflow_ref) finishPart(session, self, operation);
}

/** A node that was added with no place goes beside what later operations linked it to, unless they moved it. */
export function placeAdded(session: EditSession): void {
  for (const [id, pos] of session.unplaced) {
    const path = unlessRefused(() => session.pathOf(id));
    const { graph, node } = path ? session.at(path) : {};
    if (graph && node && node.pos === pos && !graph.saved.groups?.some((group) => groupHolds(group, node)))
      place(graph, node);
  }
  session.commit();
}
