// What the user is shown: the selection, the open subgraph, and a picture of the graph.

import { Refusal } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { lines } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context, Reply } from "../../services/context.ts";
import { findNode } from "../../workflow/edit/names.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { View } from "../../workflow/view.ts";
import type { CanvasRequest } from "./actions.ts";
import { describeShown } from "./describe.ts";
import type { Shown } from "./page.ts";
import { Session } from "./session.ts";

/** Below this, widget text cannot be read. */
const LEGIBLE_SCALE = 0.55;

/** For each name, the ids from the root to its node. */
async function pathsOf(names: string[], { reading, context }: Session): Promise<string[][]> {
  const { graph: document } = reading;
  const view = new View(document, await context.comfy.catalogue.of(nodeTypes({ format: "ui", document })));
  view.measure(document);
  return names.map((name) => findNode(view, name).path);
}

export async function select({ nodes = [], tab = "" }: CanvasRequest, context: Context): Promise<Reply> {
  const session = await Session.open(tab, context);
  const paths = await pathsOf(nodes, session);
  if (new Set(paths.map((path) => path.slice(0, -1).join())).size > 1)
    throw new Refusal("uncoded", "Those nodes are in different subgraphs, and the editor shows one at a time.");
  const params = { path: paths[0]?.slice(0, -1), ids: paths.map((path) => path.at(-1)) };
  const shown = await session.change<Shown>("select", params, {});
  return { text: lines(...describeShown(shown)), data: shown };
}

export async function navigate({ nodes = [], tab = "" }: CanvasRequest, context: Context): Promise<Reply> {
  if (nodes.length > 1)
    throw new Refusal("uncoded", 'Give one subgraph node, such as "12", or "12:5" for one inside another.');
  const session = await Session.open(tab, context);
  const [path = session.reading.path.slice(0, -1)] = await pathsOf(nodes, session);
  const shown = await session.change<Shown>("navigate", { path }, {});
  return { text: shown.path.length ? lines(describeShown(shown)[0]) : "Showing the main graph.", data: shown };
}

export async function screenshot({ scope = "graph", tab }: CanvasRequest, context: Context): Promise<Reply> {
  const { result } = await callPage<{ data: string; width: number; height: number; scale: number }>(
    context,
    "screenshot",
    { scope },
    { tab },
  );
  const { width, height, scale } = result;
  const data = Buffer.from(result.data, "base64");
  // A terminal shows no pictures.
  const file = context.oneShot ? await context.workspace.forWriting(`comfyui/canvas-${Date.now()}.jpg`) : undefined;
  if (file) await writeAtomic(file, data, { overwrite: false });
  return {
    text: lines(
      `The ${scope}, ${width}×${height}${file ? `: ${file}` : "."}`,
      scale < LEGIBLE_SCALE && 'Too large to read at this size: select some nodes, then use scope "selection".',
    ),
    data: { width, height, file },
    images: [{ data, mimeType: "image/jpeg" }],
  };
}
