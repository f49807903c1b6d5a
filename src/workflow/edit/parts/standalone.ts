// A blueprint as a workflow that can be checked and run: with a loader for each medium it needs, and its results saved.
import type { Catalogue } from "../../catalogue.ts";
import type { Document } from "../../document.ts";
import { outputPorts } from "../../nodes/ports.ts";
import { View } from "../../view.ts";
import { applyOperations, type Operation } from "../index.ts";
import { inletsOf } from "../ports.ts";

/** The files are ones that no server has, so that a run asks for the user's own. */
const ENDS: Record<string, { loader: string; values: Operation["values"]; saver: string }> = {
  IMAGE: { loader: "LoadImage", values: { image: "your-picture.png" }, saver: "SaveImage" },
  VIDEO: { loader: "LoadVideo", values: { file: "your-video.mp4" }, saver: "SaveVideo" },
  AUDIO: { loader: "LoadAudio", values: { audio: "your-sound.flac" }, saver: "SaveAudio" },
};
const SHOWS_ANYTHING = "PreviewAny";

export const END_CLASSES = [SHOWS_ANYTHING, ...Object.values(ENDS).flatMap(({ loader, saver }) => [loader, saver])];

export async function standalone(document: Document, catalogue: Catalogue): Promise<Document> {
  const view = new View(document, catalogue);
  const node = document.nodes.find((own) => view.contents(own));
  if (!node) return document;
  const loads = inletsOf({ view }, node).flatMap(({ name, type, required }, at): Operation[] => {
    const end = required ? ENDS[type.split(",")[0] as string] : undefined;
    if (!end) return [];
    const add: Operation = { op: "add", node_class: end.loader, values: end.values, title: name, as: `loader${at}` };
    return [add, { op: "connect", source: `loader${at}.0`, target: `${node.id}.${name}` }];
  });
  const outputs = outputPorts(view, node).map(({ type }, slot) => ({ slot, saver: ENDS[type]?.saver }));
  const saved = outputs.some(({ saver }) => saver) ? outputs.filter(({ saver }) => saver) : outputs.slice(0, 1);
  const saves = saved.map(
    ({ slot, saver = SHOWS_ANYTHING }): Operation => ({
      op: "add",
      node_class: saver,
      inputs: { 0: `${node.id}.${slot}` },
    }),
  );
  return (await applyOperations(document, catalogue, [...loads, ...saves])).document;
}
