// Adds a loader for `image2`, `last_frame` and the like, where the model takes that picture and the workflow loads none.
import type { GraphNode } from "../document.ts";
import type { EditableGraph, Outlet } from "../edit/editable-graph.ts";
import { inletsOf } from "../edit/ports.ts";
import { takeOver } from "../edit/splice.ts";
import type { Note } from "../problem.ts";
import { declaredInputs } from "../validate/declared.ts";
import { type Additions, pathOf } from "./add-node.ts";
import type { Draft } from "./draft.ts";
import { arrivalsOf, frameNamed, numberedInput, type Part, REFERENCE } from "./pictures.ts";
import type { Port, Wiring } from "./wiring.ts";

const SCALER = "ImageScaleToTotalPixels";
export const PICTURE_CLASSES = ["LoadImage", SCALER, "VAEEncode", REFERENCE];

/** The free inputs for this part. For a chain of references, the last one's own input. */
function openings(wiring: Wiring, part: Part): Port[] {
  const arrivals = arrivalsOf(wiring);
  if (arrivals.some((each) => each.part === part)) return [];
  const isFree = (port: Port): boolean => wiring.type(port) === "IMAGE" && wiring.value(port) === undefined;
  if (typeof part === "number") {
    return arrivals.flatMap(({ at, part: place }) => {
      if (place !== part - 1) return [];
      if (wiring.node(at.node).class_type === REFERENCE) return at;
      return [{ node: at.node, input: numberedInput(wiring, at, part) }].filter(isFree);
    });
  }
  const free = [...wiring.active].flatMap((node) => {
    const def = wiring.def(node);
    const inputs = def ? [...declaredInputs(def, wiring.node(node).inputs).keys()] : [];
    return inputs.map((input) => ({ node, input })).filter((port) => frameNamed(port.input) === part && isFree(port));
  });
  // Of several shots, it is not clear which is meant.
  return free.length === 1 ? free : [];
}

function feed(graph: EditableGraph, from: Outlet, node: GraphNode, name: string): void {
  graph.link(from, inletsOf(graph, node).find((inlet) => inlet.name === name) ?? { node, name, type: "IMAGE" });
}

/** Encodes the picture as the last reference's was, and chains one more reference after each of `ends`. */
function addReferences({ graph, add }: Additions, picture: Outlet, ends: GraphNode[], vae: Outlet): void {
  const scaler = add(SCALER, { upscale_method: "lanczos", megapixels: 1 });
  const encoder = add("VAEEncode");
  feed(graph, picture, scaler, "image");
  feed(graph, { node: scaler, slot: 0 }, encoder, "pixels");
  feed(graph, vae, encoder, "vae");
  for (const end of ends) {
    const node = add(REFERENCE);
    const inlet = inletsOf(graph, node).find(({ name }) => name === "conditioning");
    takeOver(graph, { node: end, slot: 0 }, graph.outOf(end, 0), { inlet, outlet: { node, slot: 0 } });
    feed(graph, { node: encoder, slot: 0 }, node, "latent");
  }
}

function addLoader(draft: Draft, ports: Port[]): void {
  const paths = ports.map(({ node }) => pathOf(draft.view, node));
  // One loader cannot feed two graphs.
  if (!ports[0] || new Set(paths.map((path) => `${path.slice(0, -1)}`)).size > 1) return;
  draft.addBeside(ports[0].node, (additions) => {
    const { graph, add } = additions;
    const nodes = paths.map((path) => graph.nodes.get(path.at(-1) as string) as GraphNode);
    const load = (): Outlet => ({ node: add("LoadImage"), slot: 0 });
    const [first] = nodes as [GraphNode];
    if (first.type === REFERENCE) {
      const encoder = graph.wireAt({ node: first, name: "latent" })?.from.node;
      const vae = encoder && graph.wireAt({ node: encoder, name: "vae" })?.from;
      if (vae) addReferences(additions, load(), [...new Set(nodes)], vae);
    } else {
      const picture = load();
      for (const [index, node] of nodes.entries()) feed(graph, picture, node, (ports[index] as Port).input);
    }
  });
}

export function addPictureLoader(draft: Draft, key: string, part: Part): Note | undefined {
  const before = draft.wiring;
  const ports = openings(before, part);
  addLoader(draft, ports);
  if (draft.wiring.active.size === before.active.size) return undefined;
  const nodes = [...new Set(ports.map(({ node }) => node))].join(" and ");
  return { code: "added_node", key, class_type: "LoadImage", message: `${key} got a new loader, for node ${nodes}.` };
}
