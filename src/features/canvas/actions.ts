// The actions of the `canvas` tool, and the arguments that each takes.

import { Refusal } from "../../base/errors.ts";
import type { Context, Reply } from "../../services/context.ts";
import { openBrowser, reload, tabs } from "./browser.ts";
import { Session } from "./session.ts";
import { navigate, screenshot, select } from "./view.ts";
import { close, load, save, switchTo } from "./workflows.ts";

export interface CanvasRequest {
  workflow_ref?: string;
  new_tab?: boolean;
  name?: string;
  overwrite?: boolean;
  nodes?: string[];
  scope?: "graph" | "selection" | "viewport";
  tab?: string;
}

type Action = [run: (request: CanvasRequest, context: Context) => Promise<Reply>, ...takes: (keyof CanvasRequest)[]];

async function redo({ tab = "" }: CanvasRequest, context: Context): Promise<Reply> {
  const { nodes } = await (await Session.open(tab, context)).travel("redo");
  return { text: `One step was redone. The canvas has ${nodes.length} nodes.` };
}

const ACTIONS = {
  tabs: [tabs],
  open: [openBrowser],
  load: [load, "workflow_ref", "new_tab"],
  switch: [switchTo, "name"],
  close: [close, "name"],
  save: [save, "name", "overwrite"],
  select: [select, "nodes"],
  navigate: [navigate, "nodes"],
  screenshot: [screenshot, "scope"],
  redo: [redo],
  reload: [reload],
} satisfies Record<string, Action>;

export function act(
  { action, tab, ...request }: CanvasRequest & { action: keyof typeof ACTIONS },
  context: Context,
): Promise<Reply> {
  const [run, ...takes]: Action = ACTIONS[action];
  const stray = Object.entries(request).find(([key, value]) => value && !(takes as string[]).includes(key));
  if (stray)
    throw new Refusal("uncoded", `Nothing was done: ${action} takes ${[...takes, "tab"].join(", ")}, not ${stray[0]}.`);
  return run({ ...request, tab: tab?.trim().replace(/^canvas:/, "") || undefined }, context);
}
