// Finds what decides the size of a workflow's result.
import { followBack, formulaBehind } from "./formulas.ts";
import type { Port, Slot, Wiring } from "./wiring.ts";

export type Side = "width" | "height";
export type SizeInputs = Record<Side, Port>;

const WIDTH_INPUT = /^(.*\.|empty_latent_|target_)?width$/;

/** A node's pair of width and height inputs. A pair that comes with a position is a crop or an area, not a size. */
function frameOf(wiring: Wiring, node: string): SizeInputs | undefined {
  const { inputs } = wiring.node(node);
  const width = Object.keys(inputs).find((name) => WIDTH_INPUT.test(name));
  const height = width?.replace(/width$/, "height");
  if (!width || !height || !(height in inputs) || "x" in inputs) return undefined;
  return { width: { node, input: width }, height: { node, input: height } };
}

export function sizeInputsOf(wiring: Wiring, ids: Iterable<string>): SizeInputs[] {
  return [...ids].flatMap((id) => frameOf(wiring, id) ?? []);
}

function takes(wiring: Wiring, id: string, type: string): boolean {
  return wiring.portsOf([id]).some((port) => wiring.type(port) === type);
}

export function makesPicture(wiring: Wiring, id: string): boolean {
  return wiring.gives(id, "LATENT", "IMAGE", "VIDEO", "COMFY_MATCHTYPE_V3", "PIPE_LINE") || !wiring.def(id);
}

/** The nodes on the way to the samplers' starting latents; with no sampler, all that run. */
export function latentPath(wiring: Wiring): Set<string> {
  const latents = wiring.ports.flatMap((port) => (port.input === "latent_image" && wiring.feeder(port)) || []);
  if (latents.length === 0) return wiring.active;
  const path = new Set(latents);
  for (const id of path) {
    for (const port of wiring.takenPorts(id)) {
      const feeder = wiring.feeder(port);
      if (feeder && /^(LATENT|IMAGE|COMFY_MATCHTYPE_V3|\*|)$/.test(wiring.type(port))) path.add(feeder);
    }
  }
  return path;
}

/** Where the picture starts: its empty latents or, failing those, whatever makes or scales the image that it starts from. */
export function baseSizes(wiring: Wiring): SizeInputs[] {
  const empty = [...wiring.active].filter((id) => wiring.gives(id, "LATENT") && !takes(wiring, id, "LATENT"));
  const pairs = sizeInputsOf(wiring, empty);
  if (pairs.length) return pairs;
  return sizeInputsOf(
    wiring,
    [...latentPath(wiring)].filter((id) => makesPicture(wiring, id)),
  );
}

/** The size of an image that has just been scaled is decided by the node that scales it. */
function scalerBehind(wiring: Wiring, origin: Port, side: Side): Port | undefined {
  const node = wiring.feeder(origin) ?? "";
  if (wiring.node(node).class_type !== "GetImageSize") return undefined;
  return frameOf(wiring, wiring.feeder(wiring.origin({ node, input: "image" })) ?? "")?.[side];
}

function sideSlot(wiring: Wiring, pair: SizeInputs, side: Side): Slot {
  const behind = (origin: Port): Port | undefined =>
    formulaBehind(wiring, origin)?.variable ?? scalerBehind(wiring, origin, side);
  return followBack(wiring, pair[side], behind);
}

export function findSides(wiring: Wiring, side: Side): Slot[][] {
  return baseSizes(wiring).map((pair) => [sideSlot(wiring, pair, side)]);
}
