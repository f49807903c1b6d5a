// The part that each loaded picture plays, told by the inputs that it reaches: a video's first or last frame, or one
// of an edit model's numbered pictures.
import { isLink } from "../prompt.ts";
import { mediaKindOf } from "../validate/values.ts";
import type { Port, Wiring } from "./wiring.ts";

/** A picture's number among several, from 1, or its end of a video. */
export type Part = number | "first_frame" | "last_frame";

export interface Arrival {
  loader: Port;
  at: Port;
  part: Part;
}

/** The named parameters besides `image`, with the part that each means. */
export const PICTURE_PARTS: Record<string, Part> = {
  first_frame: "first_frame",
  last_frame: "last_frame",
  ...Object.fromEntries([2, 3, 4, 5, 6, 7, 8, 9].map((place) => [`image${place}`, place])),
};

export const MASK_LOADER = "LoadImageMask";
export const REFERENCE = "ReferenceLatent";

const FRAMES: [Part, RegExp][] = [
  ["first_frame", /^(first|start)_(frame|image)(_image|_asset_id)?$/],
  ["last_frame", /^(last|end)_(frame|image)(_image|_asset_id)?$/],
];
const NUMBERED = /(?<=(?:^|\.)(?:(?:ref|reference|input)_)?(?:image|reference|subject)_?)\d+$/;
/** Nodes that make no picture of their own, though what leaves them is not an image or costs money. */
const CARRIERS = /^(VAEEncode|ByteDanceCreateImageAsset)/;

export function pictureLoaders(wiring: Wiring): Port[] {
  return wiring.ports.filter((port) => {
    const [type, spec] = [wiring.node(port.node).class_type, wiring.spec(port)];
    return spec && type !== MASK_LOADER && mediaKindOf(type, port.input, spec) === "image";
  });
}

/** The linked inputs of the nodes that run, by the node that feeds them. */
export function usersByNode(wiring: Wiring): Map<string | undefined, Port[]> {
  return Map.groupBy(wiring.ports, (port) => wiring.feeder(port));
}

/** The name of the input that has this place among the siblings of a numbered one. */
export function numberedInput(wiring: Wiring, { node, input }: Port, place: number): string {
  const zeroth = { node, input: input.replace(NUMBERED, "0") };
  return input.replace(NUMBERED, `${wiring.spec(zeroth) || wiring.value(zeroth) ? place - 1 : place}`);
}

/** References are chained through their conditioning, and counted along it. */
function referencePlace(wiring: Wiring, node: string): number {
  const chain = new Set<string>();
  for (let id: string | undefined = node; id && !chain.has(id); ) {
    chain.add(id);
    id = wiring.feeder(wiring.origin({ node: id, input: "conditioning" }));
  }
  const references = [...chain].map((id) => wiring.node(id));
  return references.filter(({ class_type, inputs }) => class_type === REFERENCE && inputs.latent).length;
}

export function frameNamed(input: string): Part | undefined {
  return FRAMES.find(([, name]) => name.test(input.slice(input.lastIndexOf(".") + 1)))?.[0];
}

function partAt(wiring: Wiring, port: Port): Part | undefined {
  const { node, input } = port;
  const type = wiring.node(node).class_type;
  if (type === REFERENCE) return referencePlace(wiring, node);
  if (type === "LTXVAddGuide" && input === "image") {
    const index = wiring.value(wiring.origin({ node, input: "frame_idx" }));
    return index === 0 ? "first_frame" : index === -1 ? "last_frame" : undefined;
  }
  if (input === "image" && /(Image|Img)(To|2)Video/i.test(type)) return "first_frame";
  const number = NUMBERED.exec(input)?.[0];
  if (number === undefined) return frameNamed(input);
  return Number(number) + (numberedInput(wiring, port, 1) === input.replace(NUMBERED, "0") ? 1 : 0);
}

/** Whether the link into this input still carries the picture that its feeder was given. */
function carries(wiring: Wiring, port: Port): boolean {
  const link = wiring.value(port);
  if (!isLink(link)) return false;
  const def = wiring.def(link[0]);
  if (CARRIERS.test(wiring.node(link[0]).class_type)) return true;
  const isPicture = /^(IMAGE|\*|COMFY_MATCHTYPE)/.test(String(def?.output?.[link[1]]));
  return isPicture && !def?.api_node && !/Decode|Sampler/.test(wiring.node(link[0]).class_type);
}

const ARRIVALS = new WeakMap<Wiring, Arrival[]>();

export function arrivalsOf(wiring: Wiring): Arrival[] {
  const arrivals = ARRIVALS.get(wiring) ?? findArrivals(wiring);
  ARRIVALS.set(wiring, arrivals);
  return arrivals;
}

function findArrivals(wiring: Wiring): Arrival[] {
  const users = usersByNode(wiring);
  const onward = (id: string): Port[] => (users.get(id) ?? []).filter((port) => carries(wiring, port));
  const arrivals = pictureLoaders(wiring).flatMap((loader) => {
    const found: Arrival[] = [];
    const reached = new Set([loader.node]);
    for (const id of reached) {
      for (const at of onward(id)) {
        const part = partAt(wiring, at);
        if (part === undefined) reached.add(at.node);
        else found.push({ loader, at, part });
      }
    }
    return found;
  });
  // Pictures that are joined and then given a later place have no number of their own, and neither have those that
  // are only laid side by side to be looked at.
  const isJoinedLater = ({ node }: Port): boolean => onward(node).some((at) => Number(partAt(wiring, at)) > 1);
  const isShown = ({ node }: Port): boolean =>
    /Stitch|Concat|Compar/i.test(wiring.node(node).class_type) &&
    (users.get(node) ?? []).every((user) => wiring.def(user.node)?.output_node || isShown(user));
  return arrivals.filter(({ at }) => !isJoinedLater(at) && !isShown(at));
}

export function loadersOf(wiring: Wiring, part: Part): Port[] {
  return [...new Set(arrivalsOf(wiring).flatMap((each) => (each.part === part ? each.loader : [])))];
}

/** The loaders that `image` may mean. Where all have numbers, that is the first. */
export function mainLoaders(wiring: Wiring): Port[] {
  const all = pictureLoaders(wiring);
  if (all.length < 2) return all;
  const numbered = arrivalsOf(wiring).filter(({ part }) => typeof part === "number");
  const first = all.filter((loader) => numbered.some((each) => each.loader === loader && each.part === 1));
  return first.length && new Set(numbered.map(({ loader }) => loader)).size === all.length ? first : all;
}
