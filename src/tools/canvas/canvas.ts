import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { lines, listSome, quote } from "../../base/text.ts";
import { type FailedTab, listTabs, openBrowser, reloadTab, type Tab } from "../../features/canvas/browser.ts";
import { redo } from "../../features/canvas/edit.ts";
import { nameOf } from "../../features/canvas/page.ts";
import { Session } from "../../features/canvas/session.ts";
import { navigate, screenshot, selectNodes } from "../../features/canvas/view.ts";
import {
  closeWorkflow,
  loadWorkflow,
  saveWorkflow,
  switchWorkflow,
  type WorkflowChange,
} from "../../features/canvas/workflows.ts";
import type { Context, Reply } from "../../services/context.ts";
import { workflowRef } from "../arguments.ts";
import { type Arguments, defineTool } from "../tool.ts";
import {
  describeNotKept,
  describeOpenSubgraph,
  describeOpenWorkflows,
  describeTab,
  describeView,
  notKeptSchema,
  viewSchema,
} from "../wording/canvas.ts";
import { costSchema, describeCost } from "../wording/cost.ts";

const node = z.string().trim();

const input = {
  action: z.enum([
    "tabs",
    "open",
    "load",
    "switch",
    "close",
    "save",
    "select",
    "navigate",
    "screenshot",
    "redo",
    "reload",
  ]),
  workflow_ref: workflowRef.optional().describe("To load"),
  new_tab: z.boolean().optional().describe("Load beside the open workflow"),
  name: z.string().trim().min(1).optional().describe("Workflow to switch to, close or save as"),
  overwrite: z.boolean().optional(),
  nodes: z.array(node).optional().describe("Ids, titles or roles"),
  scope: z.enum(["graph", "selection", "viewport"]).optional().describe("Of a screenshot"),
  tab: z.string().optional().describe("Browser tab, default the last focused"),
};

const workflows = z.array(
  z.object({ path: z.string(), active: z.boolean(), saved: z.boolean(), modified: z.boolean() }),
);
const tabSchema = viewSchema.extend({ tab: z.string(), hidden: z.boolean(), workflows });

const output = z.union([
  z.object({ tabs: z.array(z.union([tabSchema, z.object({ tab: z.string(), error: z.string(), code: z.string() })])) }),
  tabSchema,
  z.object({ loading: z.literal(true), tab: z.string().optional() }),
  z.object({
    workflow_ref: z.string(),
    loaded: z.string(),
    name: z.string(),
    nodes: z.int(),
    missing: z.array(z.string()),
    not_kept: z.array(notKeptSchema),
    cost: costSchema,
  }),
  z.object({ path: z.string(), tab: z.string(), workflows }),
  viewSchema,
  z.object({ width: z.number(), height: z.number(), legible: z.boolean(), file: z.string().optional() }),
  z.object({ nodes: z.int() }),
]);

type Args = Arguments<typeof input>;
type CanvasReply = Reply & { data: z.infer<typeof output> };

interface Action {
  /** The arguments that it takes besides `tab`. */
  takes: (keyof Args)[];
  run(args: Omit<Args, "action">, context: Context): Promise<CanvasReply>;
}

function tabsReply(tabs: (Tab | FailedTab)[]): CanvasReply {
  return {
    text: lines(tabs.length > 1 && "The first was focused last, so canvas: means it.", ...tabs.map(describeTab)),
    data: { tabs },
  };
}

function changeReply(headline: string, change: WorkflowChange): CanvasReply {
  return { text: lines(headline, describeOpenWorkflows(change.workflows)), data: change };
}

const ACTIONS: Record<Args["action"], Action> = {
  tabs: { takes: [], run: async ({ tab }, context) => tabsReply(await listTabs(tab, context)) },
  open: {
    takes: [],
    async run({ tab }, context) {
      const tabs = await openBrowser(tab, context);
      if (tabs.length) return tabsReply(tabs);
      const text = `A browser was asked to open ${context.comfy.server.url}, and is still loading it. Call action "tabs" shortly.`;
      return { text, data: { loading: true } };
    },
  },
  load: {
    takes: ["workflow_ref", "new_tab"],
    async run({ workflow_ref, new_tab, tab }, context) {
      if (!workflow_ref) throw new Refusal("invalid_argument", "Give the workflow_ref to load.");
      const loaded = await loadWorkflow(workflow_ref, { asNew: new_tab, tab }, context);
      const { source, ref, name, nodes, missingTypes, notKept, cost } = loaded;
      return {
        text: lines(
          `Loaded ${source} ${new_tab ? "as the new workflow" : "into"} ${quote(name)} (${ref}, ${nodes} nodes).`,
          !new_tab && "Ctrl+Z or the undo operation brings back what was there.",
          missingTypes.length && `Not installed: ${listSome(missingTypes.map((type) => quote(type)))}.`,
          describeNotKept(notKept),
          cost.runtime !== "local" &&
            `Cost of each run: ${describeCost(cost)}. Tell the user: their Run button does not ask.`,
        ),
        data: { workflow_ref: ref, loaded: source, name, nodes, missing: missingTypes, not_kept: notKept, cost },
      };
    },
  },
  switch: {
    takes: ["name"],
    async run({ name, tab }, context) {
      if (!name) throw new Refusal("invalid_argument", "Give the name of an open or a saved workflow.");
      const change = await switchWorkflow(name, tab, context);
      return changeReply(`Switched to ${quote(nameOf(change.path))}.`, change);
    },
  },
  close: {
    takes: ["name"],
    async run({ name, tab }, context) {
      const change = await closeWorkflow(name, tab, context);
      return changeReply(`Closed ${quote(nameOf(change.path))}.`, change);
    },
  },
  save: {
    takes: ["name", "overwrite"],
    async run(args, context) {
      const change = await saveWorkflow(args, context);
      return changeReply(`Saved as server:${change.path}.`, change);
    },
  },
  select: {
    takes: ["nodes"],
    async run({ nodes = [], tab }, context) {
      const view = await selectNodes(nodes, tab, context);
      return { text: describeView(view), data: view };
    },
  },
  navigate: {
    takes: ["nodes"],
    async run({ nodes = [], tab }, context) {
      const view = await navigate(nodes, tab, context);
      return { text: describeOpenSubgraph(view) || "Showing the main graph.", data: view };
    },
  },
  screenshot: {
    takes: ["scope"],
    async run({ scope = "graph", tab }, context) {
      const { jpeg, ...data } = await screenshot(scope, tab, context);
      const text = lines(
        `The ${scope}, ${data.width}×${data.height}${data.file ? `: ${data.file}` : "."}`,
        !data.legible && 'Too large to read at this size: select some nodes, then use scope "selection".',
      );
      return { text, data, images: [{ data: jpeg, mimeType: "image/jpeg" }] };
    },
  },
  redo: {
    takes: [],
    async run({ tab }, context) {
      const session = await Session.open(tab, context);
      const nodes = (await redo(session)).nodes.length;
      return { text: `One step was redone. The canvas has ${nodes} nodes.`, data: { nodes } };
    },
  },
  reload: {
    takes: [],
    async run({ tab }, context) {
      const data = await reloadTab(tab, context);
      if ("loading" in data)
        return { text: `Browser tab ${data.tab} is still reloading. Call action "tabs" shortly.`, data };
      return { text: `Reloaded. ${describeTab(data)}`, data };
    },
  },
};

export default defineTool({
  description:
    'Drive ComfyUI in the browser. To read, edit, undo or run what is open, give other tools workflow_ref "canvas:". tabs lists what is open and selected; open starts a browser; load replaces the graph, undoably; navigate enters the subgraph in nodes, or goes up.',
  effect: "changes",
  input,
  output,
  run({ action, tab, ...args }, context) {
    const { takes, run } = ACTIONS[action];
    const stray = Object.entries(args).find(([key, value]) => value && !takes.includes(key as keyof Args));
    if (stray)
      throw new Refusal(
        "invalid_argument",
        `Nothing was done: ${action} takes ${[...takes, "tab"].join(", ")}, not ${stray[0]}.`,
      );
    return run({ ...args, tab: tab?.trim().replace(/^canvas:/, "") || undefined }, context);
  },
});
