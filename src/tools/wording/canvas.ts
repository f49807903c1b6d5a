// What the editor shows and holds. Names and titles are the user's text, so they are quoted.
import * as z from "zod";
import { lines, listSome, quote } from "../../base/text.ts";
import type { FailedTab, Tab } from "../../features/canvas/browser.ts";
import { nameOf, type OpenWorkflow } from "../../features/canvas/page.ts";
import type { CanvasNews, EditorState, EditorView, NotKept } from "../../services/opened.ts";

export const viewSchema = z.object({
  path: z.array(z.string()),
  subgraph: z.string().optional(),
  selected: z.array(z.object({ id: z.string(), title: z.string() })),
}) satisfies z.ZodType<EditorView>;

export const editorSchema = viewSchema.extend({
  name: z.string(),
  error: z.object({ node: z.string(), message: z.string() }).optional(),
}) satisfies z.ZodType<EditorState>;

export const notKeptSchema = z.object({
  what: z.enum(["node", "id", "mode", "value", "link"]),
  node: z.string(),
  subgraph: z.string().optional(),
  input: z.string().optional(),
  from: z.string().optional(),
  sent: z.unknown().optional(),
  held: z.unknown().optional(),
});

/** Empty in the main graph. */
export function describeOpenSubgraph({ path, subgraph }: EditorView): string {
  return path.length ? `Showing the subgraph ${quote(subgraph)} of node ${path.join(":")}.` : "";
}

export function describeView(view: EditorView): string {
  const nodes = view.selected.map(({ id, title }) => `${id} ${quote(title, 40)}`);
  return lines(describeOpenSubgraph(view), `Selected: ${listSome(nodes, 20) || "nothing"}`);
}

export function describeEditor({ error, ...view }: EditorState): string {
  return lines(
    describeView(view),
    error && `The last run failed at node ${error.node}: ${quote(error.message?.trim(), 300)}`,
  );
}

export function describeCanvasNews({ name, before, changes, unlisted }: CanvasNews): string {
  return lines(
    `Workflow on the canvas: ${quote(name)}${before === undefined || before === name ? "" : `, no longer ${quote(before)}`}.`,
    changes.length && `Changed in the editor since you last looked: ${changes.join("; ")}.`,
    unlisted && `Reading again lists ${unlisted} more changes.`,
  );
}

export function describeOpenWorkflows(workflows: OpenWorkflow[]): string {
  const rows = workflows.map(({ path, active, saved, modified }) => {
    const marks = [active && "active", saved ? modified && "unsaved changes" : "never saved"].filter(Boolean);
    return quote(nameOf(path), 120) + (marks.length ? ` (${marks.join(", ")})` : "");
  });
  return `Workflows: ${listSome(rows, 30)}`;
}

export function describeTab(tab: Tab | FailedTab): string {
  if ("error" in tab) return `Browser tab ${tab.tab}: ${tab.error}`;
  return lines(
    `Browser tab ${tab.tab}${tab.hidden ? " (in the background)" : ""}, workflow_ref canvas:${tab.tab}`,
    describeOpenWorkflows(tab.workflows),
    describeView(tab),
  );
}

function describeLoss(item: NotKept): string {
  switch (item.what) {
    case "node":
      return `node ${item.node} is gone`;
    case "id":
      return `${item.node} is now ${item.held}`;
    case "mode":
      return `node ${item.node} has mode ${item.held}, not ${item.sent}`;
    case "value":
      return `${item.node}.${item.input} is ${quote(item.held)}, not ${quote(item.sent)}`;
    case "link":
      return `the link from ${item.from} to ${item.node}.${item.input} is gone`;
  }
}

/** Empty if the editor kept all that it was sent. */
export function describeNotKept(notKept: NotKept[]): string {
  const [ids, losses] = [true, false].map((isId) => notKept.filter(({ what }) => (what === "id") === isId));
  const inPlace = (item: NotKept): string => (item.subgraph ? `in ${quote(item.subgraph)}, ` : "") + describeLoss(item);
  return lines(
    losses?.length && `The editor did not keep everything as sent: ${listSome(losses.map(inPlace), 8, "; ")}.`,
    ids?.length &&
      `The editor renumbered the nodes in ${quote(ids[0]?.subgraph)}: ${listSome(ids.map(describeLoss), 12)}.`,
  );
}
