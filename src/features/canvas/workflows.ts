// The editor's open workflows: loading, switching, saving and closing.
import { basename } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";
import type { NotKept } from "../../services/opened.ts";
import { compile } from "../../workflow/compile/index.ts";
import type { Document } from "../../workflow/document.ts";
import { escapeLifted } from "../../workflow/for-editor.ts";
import { groupNodeData } from "../../workflow/nodes/group-node.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { type Cost, costOf } from "../cost/index.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { savedPath, savedWorkflowRefs } from "../library/sources/server.ts";
import { findNotKept } from "./differences.ts";
import { replaceGraph } from "./edit.ts";
import { type Listing, nameOf, type OpenWorkflow } from "./page.ts";
import { rememberNamed, Session } from "./session.ts";

const pathOf = (name: string): string => savedPath(name.replace(/^server:/, ""));

export interface LoadResult {
  /** The reference of what was loaded, in full. */
  source: string;
  /** The `canvas:` reference that now holds it. */
  ref: string;
  name: string;
  nodes: number;
  missingTypes: string[];
  notKept: NotKept[];
  /** Of one press of Run, which asks nobody. */
  cost: Cost;
}

/** The workflow that was switched to, closed or saved, and those that are open afterwards. */
export interface WorkflowChange {
  path: string;
  tab: string;
  workflows: OpenWorkflow[];
}

export async function loadWorkflow(
  ref: string,
  { asNew, tab = "" }: { asNew?: boolean; tab?: string },
  context: Context,
): Promise<LoadResult> {
  const opened = await openWorkflow(ref, context);
  const { graph, missing, cost } = await withLoaded(
    opened,
    context,
    async ({ document, catalogue }) => ({
      graph: escapeLifted(structuredClone(document), catalogue),
      missing: nodeTypes(opened.file).filter((type) => !catalogue.get(type)),
      cost: await costOf([compile(document, catalogue).prompt], catalogue),
    }),
    (loaded) => loaded.missing.length > 0,
  );
  const session = await Session.open(tab, context);
  const effect = `${opened.ref} is loaded`;
  let { name } = session.reading;
  let held: Document;
  if (asNew) {
    const title = basename(opened.ref.replace(/^\w{2,}:/, "")).replace(/\.\w+$/, "") || "Copy";
    const now = await session.send(
      "openNew",
      { graph: { ...graph, id: crypto.randomUUID() }, name: title },
      { effect },
    );
    [name, held] = [now.name, await session.graphOf(now)];
    await session.leaveFor(now);
  } else {
    // The id belongs to the tab.
    const edited = { ...graph, id: session.reading.graph.id };
    held = (await replaceGraph(session, edited, { effect, isOther: true })).document;
    await session.leaveFor(session.reading);
  }
  return {
    source: opened.ref,
    ref: session.ref,
    name,
    cost,
    nodes: held.nodes.length,
    missingTypes: missing,
    // The editor brings an older file's ports and group nodes up to date, which is no loss.
    notKept: findNotKept({ nodes: graph.nodes.filter(({ type }) => !groupNodeData(graph, type)) }, held),
  };
}

async function listed(tab: string | undefined, context: Context): Promise<{ listing: Listing; tab: string }> {
  const reply = await callPage<Listing>(context, "list", {}, { tab });
  return { listing: reply.result, tab: reply.tab };
}

/** Among `paths`, the one that a name means: in full, or as the editor's tab shows it, without its folder. */
function find(name: string, paths: string[]): string | undefined {
  const path = pathOf(name);
  const matches = paths.includes(path) ? [path] : paths.filter((each) => each.endsWith(`/${nameOf(path)}.json`));
  if (matches.length > 1)
    throw new Refusal("ambiguous", `${quote(name)} could be ${listSome(matches.map(nameOf))}. Name one.`);
  return matches[0];
}

function unknown(name: string, paths: string[]): Refusal {
  const near = nearest(name, new Set(paths.map(nameOf)), 5).map((each) => quote(each));
  return new Refusal("not_found", `There is no workflow ${quote(name)}. Nearest: ${near.join(", ")}.`);
}

export async function switchWorkflow(
  name: string,
  tabName: string | undefined,
  context: Context,
): Promise<WorkflowChange> {
  const { listing, tab } = await listed(tabName, context);
  const open = listing.workflows.map(({ path }) => path);
  const saved = find(name, open) ? [] : (await savedWorkflowRefs(context)).map(pathOf);
  const path = find(name, open) ?? find(name, saved);
  if (!path) throw unknown(name, [...open, ...saved]);
  const { result } = await callPage<Listing>(context, "switchTo", { path }, { tab });
  await rememberNamed(tabName ?? "", tab, result, context);
  return { path, tab, workflows: result.workflows };
}

/** Without a name, it closes the active one. */
export async function closeWorkflow(
  name: string | undefined,
  tab: string | undefined,
  context: Context,
): Promise<WorkflowChange> {
  const session = await Session.open(tab, context);
  const open = (await listed(session.tab, context)).listing.workflows.map(({ path }) => path);
  const path = name ? find(name, open) : session.reading.file.path;
  if (!path) throw unknown(name ?? "", open);
  const listing = await session[name ? "send" : "change"]<Listing>("close", { path }, { effect: "it is closed" });
  await session.leaveFor(listing);
  return { path, tab: session.tab, workflows: listing.workflows };
}

export async function saveWorkflow(
  { name, overwrite, tab }: { name?: string; overwrite?: boolean; tab?: string },
  context: Context,
): Promise<WorkflowChange> {
  const session = await Session.open(tab, context);
  const { file } = session.reading;
  if (!name && !file.saved)
    throw new Refusal("invalid_argument", `${quote(nameOf(file.path))} has never been saved. Give it a name.`);
  const path = name ? pathOf(name) : file.path;
  if (path === file.path && file.saved && !overwrite)
    throw new Refusal(
      "already_exists",
      `Saving would replace server:${path}. Pass overwrite: true, or a new name for a copy.`,
    );
  const listing = await session.change<Listing>("save", { path }, { effect: `it is saved as server:${path}` });
  if ((await context.comfy.files.readUserFile(path)) === undefined) {
    throw new Refusal(
      "bad_setting",
      `The editor saved ${path}, but the server does not show it to us. With --multi-user, set COMFYUI_USER_ID.`,
    );
  }
  await session.leaveFor(listing, { isRenamed: true });
  return { path, tab: session.tab, workflows: listing.workflows };
}
