// The reply of every tool that edits a workflow.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { clip, lines, listSome, quote } from "../../base/text.ts";
import type { Edited } from "../../features/editing/edit.ts";
import type { Undone } from "../../features/editing/undo.ts";
import type { Reply } from "../../services/context.ts";
import type { EditChange, LinkEnds, Spliced } from "../../workflow/edit/changes.ts";
import { listPorts, plain } from "../../workflow/edit/ports.ts";
import { describeNode } from "../../workflow/edit/session.ts";
import { describeNotKept } from "./canvas.ts";
import { describeDifference } from "./differences.ts";

const SHOWN_CHANGES = 25;
const SHOWN_PROBLEMS = 6;
const LONGEST_LINE = 600;

export const editedSchema = z.object({
  workflow_ref: z.string(),
  changes: z.array(z.string()),
  problems: z.array(z.string()).describe("Why a run would now fail"),
  earlier_problems: z.int().describe("How many other problems it already had"),
});

export const undoneSchema = z.object({
  workflow_ref: z.string(),
  undone: z.literal(true),
  changes: z.array(z.string()).optional(),
});

function describeLink(link: LinkEnds | Spliced): string {
  if ("through" in link) return `${link.from} → ${link.through} → ${listSome(link.users, 6)}`;
  return `${link.from} → ${link.to}${link.was ? ` (was ${link.was})` : ""}`;
}

const listLinks = (links: LinkEnds[]): string => listSome(links.map(describeLink));

const LINES: { [Kind in EditChange["kind"]]: (change: EditChange & { kind: Kind }) => string } = {
  added: ({ node }) => `Added ${describeNode(node)}`,
  inserted: ({ node, links, unused }) => {
    const parts = [...links.map(describeLink), ...(unused.length ? [`nothing uses its ${listPorts(unused)}`] : [])];
    return `Inserted ${describeNode(node)}: ${parts.join("; ")}`;
  },
  offers: ({ node, values, free }) => {
    const shown = values.map(({ name, value }) => `${plain(name)}=${quote(value, 30)}`);
    return `${node} has the values ${listSome(shown, 12) || "none"}${free.length ? `; not linked: ${listPorts(free)}` : ""}`;
  },
  duplicated: ({ copies }) =>
    `Duplicated ${listSome(
      copies.map(([original, copy]) => `${original} as ${copy}`),
      30,
    )}`,
  removed: ({ nodes }) => `Removed ${listSome(nodes.map(describeNode))}`,
  linked: ({ links }) => `Linked ${listLinks(links)}`,
  unlinked: ({ links }) => `Unlinked ${listLinks(links)}`,
  lost: ({ links }) => `Lost ${listLinks(links)}`,
  widget: ({ node, widget, from, to }) =>
    `${node}.${plain(widget)}: ${isDeepStrictEqual(from, to) ? "already" : `${quote(from, 40)} →`} ${quote(to, 40)}`,
  override: ({ key, value, targets }) => `${plain(key)}: ${quote(value, 40)} (${listSome(targets, 3)})`,
  note: ({ note }) => note.message,
  fields: ({ nodes, fields }) => {
    const values = Object.entries(fields).map(([key, value]) => `${key} ${quote(value, 60)}`);
    return `${listSome(nodes)}: ${values.join(", ")}`;
  },
  moved: ({ nodes, relative, x, y }) => `Moved ${listSome(nodes)} ${relative ? "by" : "to"} ${x}, ${y}`,
  moved_clear: ({ nodes }) => `Moved ${listSome(nodes)} clear of the other nodes`,
  followed: ({ nodes }) => `rgthree's switches also changed the mode of ${listSome(nodes)}`,
  overlapped: ({ nodes }) => `Overlapped now: ${listSome(nodes)}`,
  aligned: ({ nodes, edge }) => `Aligned ${listSome(nodes)}: ${edge}`,
  arranged: ({ nodeCount, groupCount }) =>
    `Arranged ${nodeCount} nodes${groupCount ? ` and ${groupCount} groups` : ""}`,
  grouped: ({ title, nodes }) => `Group ${quote(title, 40)} holds ${listSome(nodes) || "nothing"}`,
  ungrouped: ({ title }) => `Removed the group ${quote(title, 40)} and kept its nodes`,
  // In the words of the operations' public names.
  wrapped: ({ nodes, subgraph }) => `Packed ${listSome(nodes)} into ${describeNode(subgraph)}`,
  unwrapped: ({ nodes, subgraph }) => `Unpacked ${describeNode(subgraph)} into ${listSome(nodes)}`,
  promoted: ({ input, to }) => `Promoted ${input} to ${to}`,
};

export function describeChange(change: EditChange): string {
  return (LINES[change.kind] as (change: EditChange) => string)(change);
}

export function wordEdited(edited: Edited): Reply {
  const changes = [describeNotKept(edited.notKept), ...edited.changes.map(describeChange)].filter(Boolean);
  const problems = edited.newProblems.map(({ message }) => message);
  const shown = changes.map((line) => clip(line, LONGEST_LINE));
  const bullets = problems.map((message) => `- ${message}`);
  const earlier = edited.earlierProblems;
  return {
    text: lines(
      `${edited.isCopy ? "Saved" : "Edited"} ${edited.ref}`,
      listSome(shown, SHOWN_CHANGES, "\n"),
      problems.length && `A run would now fail:\n${listSome(bullets, SHOWN_PROBLEMS, "\n")}`,
      earlier && `Faults from before this edit: ${earlier}; comfyui_get_workflow lists them.`,
    ),
    data: { workflow_ref: edited.ref, changes, problems, earlier_problems: earlier } satisfies z.infer<
      typeof editedSchema
    >,
  };
}

export function wordUndone({ ref, differences }: Undone): Reply {
  const changes = differences?.map(describeDifference);
  return {
    text: lines(
      `Undid the last edit of ${ref}`,
      changes && (listSome(changes, SHOWN_CHANGES, "\n") || "It runs the same as before."),
    ),
    data: { workflow_ref: ref, undone: true, changes },
  };
}
