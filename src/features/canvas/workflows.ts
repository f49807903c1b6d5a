// The editor's open workflows: loading, switching, saving and closing.
import { basename } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";
import type { NotKept } from "../../services/opened.ts";
import { escapeLifted } from "../../workflow/for-editor.ts";
import { groupNodeData } from "../../workflow/nodes/group-node.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { savedPath, savedWorkflowRefs } from "../library/sources/server.ts";
import { findNotKept } from "./differences.ts";
import { type Applied, type Listing, nameOf, type OpenWorkflow } from "./page.ts";
import { rememberSeen } from "./seen.ts";
import { Session } from "./session.ts";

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
  const { graph, missing } = await withLoaded(
    opened,
    context,
    ({ document, catalogue }) => ({
      graph: escapeLifted(structuredClone(document), catalogue),
      missing: nodeTypes(opened.file).filter((type) => !catalogue.get(type)),
    }),
    (loaded) => loaded.missing.length > 0,
  );
  const session = await Session.open(tab, context);
  const effect = `${opened.ref} is loaded`;
  let now: Applied = session.reading;
  if (asNew) {
    const name = basename(opened.ref.replace(/^\w{2,}:/, "")).replace(/\.\w+$/, "") || "Copy";
    now = await session.send("openNew", { graph: { ...graph, id: crypto.randomUUID() }, name }, { effect });
  } else {
    // The id belongs to the tab. Whatever the user changes until the load goes into the undo history with the rest.
    const params = { graph: { ...graph, id: session.reading.graph.id }, show: true };
    now = await session.change("put", params, { effect });
  }
  await rememberSeen(context, tab, { tab: session.tab, workflow: now.workflow });
  const held = await session.graphOf(now);
  return {
    source: opened.ref,
    ref: session.ref,
    name: now.name,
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

/** Also remembers which workflow is active now, as the one that `canvas:<tabName>` means. */
async function changeOf(
  path: string,
  listing: Listing,
  tab: string,
  tabName: string | undefined,
  context: Context,
): Promise<WorkflowChange> {
  await rememberSeen(context, tabName ?? "", { tab, workflow: listing.workflow });
  return { path, tab, workflows: listing.workflows };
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
  return changeOf(path, result, tab, tabName, context);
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
  return changeOf(path, listing, session.tab, tab, context);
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
  return changeOf(path, listing, session.tab, tab, context);
}
