// What the user is shown: the selection, the open subgraph, and a picture of the graph.

import { Refusal } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { stringifyJson } from "../../base/json.ts";
import { secretsIn } from "../../base/secrets.ts";
import type { Context } from "../../services/context.ts";
import type { EditorView } from "../../services/opened.ts";
import { findNode } from "../../workflow/edit/names.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { secretsInDocument } from "../../workflow/secrets.ts";
import { View } from "../../workflow/view.ts";
import { Session } from "./session.ts";

/** Below this, widget text cannot be read. */
const LEGIBLE_SCALE = 0.55;

async function viewOf({ reading: { graph: document }, context }: Session): Promise<View> {
  return new View(document, await context.comfy.catalogue.of(nodeTypes({ format: "ui", document })));
}

/** For each name, the ids from the root to its node. */
async function pathsOf(names: string[], session: Session): Promise<string[][]> {
  const view = await viewOf(session);
  view.measure(view.document);
  return names.map((name) => findNode(view, name).path);
}

export async function selectNodes(nodes: string[], tab: string | undefined, context: Context): Promise<EditorView> {
  const session = await Session.open(tab, context);
  const paths = await pathsOf(nodes, session);
  if (new Set(paths.map((path) => path.slice(0, -1).join())).size > 1)
    throw new Refusal(
      "invalid_argument",
      "Those nodes are in different subgraphs, and the editor shows one at a time.",
    );
  const params = { path: paths[0]?.slice(0, -1), ids: paths.map((path) => path.at(-1)) };
  return session.change<EditorView>("select", params, {});
}

/** Enters the subgraph of the one node given, or goes up a level if there is none. */
export async function navigate(nodes: string[], tab: string | undefined, context: Context): Promise<EditorView> {
  if (nodes.length > 1)
    throw new Refusal("invalid_argument", 'Give one subgraph node, such as "12", or "12:5" for one inside another.');
  const session = await Session.open(tab, context);
  const [path = session.reading.path.slice(0, -1)] = await pathsOf(nodes, session);
  return session.change<EditorView>("navigate", { path }, {});
}

export interface Screenshot {
  jpeg: Uint8Array;
  width: number;
  height: number;
  /** It is large enough to read the widgets. */
  legible: boolean;
  /** Where it was saved, for a caller that cannot show it. */
  file?: string;
}

export async function screenshot(scope: string, tab: string | undefined, context: Context): Promise<Screenshot> {
  const session = await Session.open(tab, context);
  const { document, catalogue } = await viewOf(session);
  // Only what the page already holds is named to it.
  const secrets = [...secretsInDocument(document, catalogue), ...secretsIn(stringifyJson(document), context.settings)];
  const result = await session.send<{ data: string; width: number; height: number; scale: number }>(
    "screenshot",
    { scope, secrets },
    {},
  );
  const { width, height, scale } = result;
  const data = Buffer.from(result.data, "base64");
  // A terminal shows no pictures.
  const file = context.oneShot ? await context.workspace.forWriting(`comfyui/canvas-${Date.now()}.jpg`) : undefined;
  if (file) await writeAtomic(file, data, { overwrite: false });
  return { jpeg: data, width, height, legible: scale >= LEGIBLE_SCALE, file };
}
