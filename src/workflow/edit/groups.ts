// The `group` and `ungroup` operations. A group is a titled frame that is drawn around nodes.
import { Refusal } from "../../base/errors.ts";
import type { Group } from "../document.ts";
import { boxOf, groupBoundsAround, groupBox, overlap } from "../layout/boxes.ts";
import { coloursOf } from "../layout/colours.ts";
import type { Operation } from "./operations.ts";
import { extentOf, settleNear } from "./place.ts";
import { findGroup, idsOf, nodesIn, type Selection, select } from "./select.ts";
import type { EditSession } from "./session.ts";

/** A group holds every node that lies inside it. If it would cover other nodes, the selection moves to a free place. */
function drawAround(session: EditSession, selection: Selection, group: Group): void {
  const { graph, nodes } = selection;
  const groups = selection.groups.filter((other) => other !== group && nodesIn(graph, other).length < nodes.length);
  group.bounding = groupBoundsAround(extentOf({ graph, nodes, groups }));
  const members = new Set(nodes);
  const box = groupBox(group);
  if (!graph.saved.nodes.some((node) => !members.has(node) && overlap(box, boxOf(node)))) return;
  settleNear({ graph, nodes, groups: [group, ...groups] }, box);
  session.changes.push({ kind: "moved_clear", nodes: idsOf(selection) });
}

/** Makes a group around nodes, or changes the title, colour or nodes of the one that `group` names. */
export function groupNodes(session: EditSession, operation: Operation): void {
  const { group: name, title, color, node, nodes } = operation;
  const known = name === undefined ? undefined : findGroup(session, name);
  const selection = !known || (node ?? nodes) ? select(session, { op: "group", node, nodes }) : undefined;
  if (known && selection && known.graph !== selection.graph)
    throw new Refusal("invalid_argument", "The group is in another graph than the nodes.");
  const group: Group = known?.group ?? {
    id: session.ids.nextGroup(),
    title: "Group",
    bounding: [0, 0, 0, 0],
    color: coloursOf("pale_blue").group,
    flags: {},
  };
  if (title !== undefined) group.title = title;
  if (color !== undefined) group.color = coloursOf(color).group ?? coloursOf("pale_blue").group;
  if (selection) drawAround(session, selection, group);
  const { graph } = (known ?? selection) as Pick<Selection, "graph">;
  if (!known) graph.saved.groups = [...(graph.saved.groups ?? []), group];
  session.changes.push({ kind: "grouped", title: group.title, nodes: idsOf({ graph, nodes: nodesIn(graph, group) }) });
}

export function ungroup(session: EditSession, { group: name }: Operation): void {
  if (name === undefined) throw new Refusal("invalid_argument", "It needs the group's title.");
  const { graph, group } = findGroup(session, name);
  graph.saved.groups = graph.saved.groups?.filter((other) => other !== group);
  session.changes.push({ kind: "ungrouped", title: group.title });
}
