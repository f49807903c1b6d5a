// The editor's open workflows: loading, switching, saving and closing.
import { basename } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { lines, listSome, nearest, quote } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context, Reply } from "../../services/context.ts";
import { escapeLifted } from "../../workflow/for-editor.ts";
import { groupNodeData } from "../../workflow/nodes/group-node.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { savedPath, savedWorkflowRefs } from "../library/sources/server.ts";
import type { CanvasRequest } from "./actions.ts";
import { describeListing, nameOf } from "./describe.ts";
import { differences } from "./differences.ts";
import type { Applied, Listing } from "./page.ts";
import { see } from "./seen.ts";
import { Session } from "./session.ts";

const pathOf = (name: string): string => savedPath(name.replace(/^server:/, ""));

export async function load({ workflow_ref, new_tab, tab = "" }: CanvasRequest, context: Context): Promise<Reply> {
  if (!workflow_ref) throw new Refusal("uncoded", "Give the workflow_ref to load.");
  const opened = await openWorkflow(workflow_ref, context);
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
  if (new_tab) {
    const name = basename(opened.ref.replace(/^\w{2,}:/, "")).replace(/\.\w+$/, "") || "Copy";
    now = await session.send("openNew", { graph: { ...graph, id: crypto.randomUUID() }, name }, { effect });
  } else {
    // The id belongs to the tab. Whatever the user changes until the load goes into the undo history with the rest.
    const params = { graph: { ...graph, id: session.reading.graph.id }, show: true };
    now = await session.change("put", params, { effect });
  }
  await see(context, tab, { tab: session.tab, workflow: now.workflow });
  const held = await session.graphOf(now);
  const where = new_tab ? "as the new workflow" : "into";
  return {
    text: lines(
      `Loaded ${opened.ref} ${where} ${quote(now.name)} (${session.ref}, ${held.nodes.length} nodes).`,
      !new_tab && "Ctrl+Z or the undo operation brings back what was there.",
      missing.length && `Not installed: ${listSome(missing.map((type) => quote(type)))}.`,
      // The editor brings an older file's ports and group nodes up to date, which is no loss.
      ...differences({ nodes: graph.nodes.filter(({ type }) => !groupNodeData(graph, type)) }, held),
    ),
    data: { workflow_ref: session.ref, name: now.name, nodes: held.nodes.length, missing },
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
    throw new Refusal("uncoded", `${quote(name)} could be ${listSome(matches.map(nameOf))}. Name one.`);
  return matches[0];
}

function unknown(name: string, paths: string[]): Refusal {
  const near = nearest(name, new Set(paths.map(nameOf)), 5).map((each) => quote(each));
  return new Refusal("uncoded", `There is no workflow ${quote(name)}. Nearest: ${near.join(", ")}.`);
}

async function report(done: string, listing: Listing, tab: string, name: string, context: Context): Promise<Reply> {
  await see(context, name, { tab, workflow: listing.workflow });
  return { text: lines(done, describeListing(listing)[0]), data: { tab, workflows: listing.workflows } };
}

export async function switchTo(request: CanvasRequest, context: Context): Promise<Reply> {
  const { name } = request;
  if (!name) throw new Refusal("uncoded", "Give the name of an open or a saved workflow.");
  const { listing, tab } = await listed(request.tab, context);
  const open = listing.workflows.map(({ path }) => path);
  const saved = find(name, open) ? [] : (await savedWorkflowRefs(context)).map(pathOf);
  const path = find(name, open) ?? find(name, saved);
  if (!path) throw unknown(name, [...open, ...saved]);
  const { result } = await callPage<Listing>(context, "switchTo", { path }, { tab });
  return report(`Switched to ${quote(nameOf(path))}.`, result, tab, request.tab ?? "", context);
}

export async function close({ name, tab = "" }: CanvasRequest, context: Context): Promise<Reply> {
  const session = await Session.open(tab, context);
  const open = (await listed(session.tab, context)).listing.workflows.map(({ path }) => path);
  const path = name ? find(name, open) : session.reading.file.path;
  if (!path) throw unknown(name ?? "", open);
  const done = `Closed ${quote(nameOf(path))}.`;
  const listing = await session[name ? "send" : "change"]<Listing>("close", { path }, { effect: "it is closed" });
  return report(done, listing, session.tab, tab, context);
}

export async function save({ name, overwrite, tab = "" }: CanvasRequest, context: Context): Promise<Reply> {
  const session = await Session.open(tab, context);
  const { file } = session.reading;
  if (!name && !file.saved)
    throw new Refusal("uncoded", `${quote(nameOf(file.path))} has never been saved. Give it a name.`);
  const path = name ? pathOf(name) : file.path;
  if (path === file.path && file.saved && !overwrite)
    throw new Refusal(
      "uncoded",
      `Saving would replace server:${path}. Pass overwrite: true, or a new name for a copy.`,
    );
  const listing = await session.change<Listing>("save", { path }, { effect: `it is saved as server:${path}` });
  if ((await context.comfy.files.readUserFile(path)) === undefined) {
    throw new Refusal(
      "uncoded",
      `The editor saved ${path}, but the server does not show it to us. With --multi-user, set COMFYUI_USER_ID.`,
    );
  }
  return report(`Saved as server:${path}.`, listing, session.tab, tab, context);
}
