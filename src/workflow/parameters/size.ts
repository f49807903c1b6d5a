// `width`, `height`, `aspect_ratio` and `megapixels`, planned together.
import { Refusal } from "../../base/errors.ts";
import type { Note } from "../problem.ts";
import { isLink } from "../prompt.ts";
import { optionsOf } from "../validate/declared.ts";
import { downstreamOf, nameNode } from "../validate/graph.ts";
import { formulaBehind } from "./formulas.ts";
import { choose } from "./keys.ts";
import type { Change, Plan, Splice } from "./plan.ts";
import { findRole } from "./roles.ts";
import { isConsistent, roundTo, type Size, type SizeRequest, toRatio, workOutSize } from "./size-request.ts";
import { baseSizes, latentPath, makesPicture, type Side, type SizeInputs, sizeInputsOf } from "./size-sources.ts";
import type { Port, Slot, Wiring } from "./wiring.ts";

const SIDES = ["width", "height"] as const;
/** Suits every common latent, whatever smaller step its node allows. */
const LEAST_MULTIPLE = 16;

function numberAt(wiring: Wiring, port: Port): number | undefined {
  return Number(wiring.value(wiring.origin(port))) || undefined;
}

/** The Resolution Selector that computes this side, if one does. */
function selectorOf(wiring: Wiring, { origin }: Slot): string | undefined {
  const id = wiring.feeder(origin);
  return id && wiring.node(id).class_type === "ResolutionSelector" ? id : undefined;
}

function selectorSize(wiring: Wiring, node: string, request: SizeRequest = {}): Size {
  const shape = wiring.value(wiring.origin({ node, input: "aspect_ratio" }));
  const own = { aspect_ratio: toRatio(shape), megapixels: numberAt(wiring, { node, input: "megapixels" }) };
  return workOutSize({ ...own, ...request }, {}, numberAt(wiring, { node, input: "multiple" }) ?? 8);
}

/** Leaves the size to the workflow's own selector, where that can express the request. */
function planSelector(wiring: Wiring, node: string, request: SizeRequest): Plan[] | undefined {
  const ratio = wiring.slot({ node, input: "aspect_ratio" });
  const area = wiring.slot({ node, input: "megapixels" });
  const shapes = optionsOf(wiring.spec(ratio.use) ?? [""]) ?? [];
  const shape = shapes.find((choice) => Math.abs(toRatio(choice) - Number(request.aspect_ratio)) < 1e-6);
  const tooSmall = Number(request.megapixels) < Number(wiring.spec(area.use)?.[1]?.min);
  if (request.width || request.height || (request.aspect_ratio && !shape) || tooSmall) return undefined;
  const { width, height } = selectorSize(wiring, node, request);
  const notes: Note[] = [
    { code: "computed_size", node, value: { width, height }, message: `The size is ${width}x${height}.` },
  ];
  return [
    { key: "aspect_ratio", changes: shape ? [{ slot: ratio, value: shape }] : [], notes },
    { key: "megapixels", changes: request.megapixels ? [{ slot: area, value: request.megapixels }] : [] },
  ];
}

function multipleOf(wiring: Wiring, pairs: SizeInputs[]): number {
  const stepOf = (port: Port): number =>
    (wiring.spec(port)?.[1]?.step ?? 1) * (formulaBehind(wiring, wiring.origin(port))?.divisor ?? 1);
  return pairs.reduce((most, { width }) => Math.max(most, stepOf(width)), LEAST_MULTIPLE);
}

/** Changes to other nodes' sizes: one that had the same size gets the new one, and a later upscale keeps its factor. */
function followers(wiring: Wiring, bases: SizeInputs[], present: Size, side: Side, value: number): Change[] {
  const starts = new Set(bases.map((pair) => pair.width.node));
  const later = downstreamOf(wiring.compiled.prompt, starts);
  const old = present[side];
  return sizeInputsOf(wiring, wiring.active.difference(starts)).flatMap((pair) => {
    const own = numberAt(wiring, pair[side]);
    if (!own || !old) return [];
    const slot = wiring.slot(pair[side]);
    if (SIDES.every((each) => numberAt(wiring, pair[each]) === present[each])) return [{ slot, value }];
    const upscales = later.has(slot.use.node) && makesPicture(wiring, slot.use.node);
    return upscales ? [{ slot, value: own === old ? value : roundTo((own * value) / old, 8) }] : [];
  });
}

function planSizeInputs(wiring: Wiring, bases: SizeInputs[], request: SizeRequest): Plan[] | undefined {
  const derived = Boolean(request.aspect_ratio || request.megapixels);
  const slotsOf = (side: Side): Slot[] => {
    const found = findRole(wiring, side);
    return derived || request[side] ? choose(wiring, found, side) : found.flat();
  };
  const slots = { width: slotsOf("width"), height: slotsOf("height") };
  const [width, height] = [slots.width[0], slots.height[0]] as [Slot, Slot];
  const selector = selectorOf(wiring, width);
  const selected = selector && selectorOf(wiring, height) === selector && planSelector(wiring, selector, request);
  if (selected) return selected;

  const present = selector
    ? selectorSize(wiring, selector)
    : { width: numberAt(wiring, width.origin), height: numberAt(wiring, height.origin) };
  // A size that is measured from a scaled input follows that scaler's megapixels.
  const scaler = present.width ? undefined : findRole(wiring, "megapixels")[0]?.[0];
  if (scaler && Object.keys(request).join() === "megapixels") return undefined;
  const area = scaler && !request.width && !request.height ? { megapixels: numberAt(wiring, scaler.origin) } : {};
  const size = workOutSize({ ...area, ...request }, present, multipleOf(wiring, bases));

  return SIDES.flatMap((side) => {
    const value = size[side];
    if (!value) return [];
    const own = slots[side].map((slot) => ({ slot, value }));
    const taken = new Set(own.map(({ slot }) => wiring.widgetKey(slot)));
    const others = followers(wiring, bases, present, side, value).filter(
      ({ slot }) => !taken.has(wiring.widgetKey(slot)),
    );
    const notes = others
      .filter((change) => change.value !== value)
      .map(({ slot: { use }, value }): Note => {
        const message = `${nameNode(use.node, wiring.node(use.node))} keeps its scale: ${side} ${value}.`;
        return { code: "computed_size", ...use, value, message };
      });
    return [{ key: side, changes: [...own, ...others], notes }];
  });
}

/** A workflow that samples its input image at whatever size it has gets a node that scales the image first. */
function spliceScaler(wiring: Wiring, request: SizeRequest): Splice | undefined {
  const path = [...latentPath(wiring)];
  const masked = wiring.portsOf(path).some((port) => port.input === "mask");
  const [encoder, ...others] = path.filter((id) => /^VAEEncode(Tiled)?$/.test(wiring.node(id).class_type));
  const output = wiring.node(encoder ?? "").inputs.pixels;
  if (masked || others.length > 0 || !isLink(output)) return undefined;
  const scaler = (type: string, values: Splice["values"], done: string): Splice => ({
    output,
    through: "image",
    type,
    values: { upscale_method: "lanczos", ...values },
    note: { code: "added_node", class_type: type, message: `The input image is ${done} to the size asked for.` },
  });
  if (Object.keys(request).join() === "megapixels") {
    return scaler("ImageScaleToTotalPixels", { megapixels: request.megapixels }, "scaled");
  }
  const { width = 0, height = 0 } = workOutSize(request, {}, LEAST_MULTIPLE);
  return scaler("ImageScale", { width, height, crop: "center" }, "scaled and centre-cropped");
}

/** Undefined where each key is best taken by itself, as on a node that has an `aspect_ratio` input and no width. */
export function planSize(wiring: Wiring, request: SizeRequest): Plan[] | undefined {
  if (!isConsistent(request)) throw new Refusal("invalid_argument", "do not agree. Give any two of them.");
  const bases = baseSizes(wiring);
  if (bases.length) return planSizeInputs(wiring, bases, request);
  const splice = spliceScaler(wiring, request);
  return splice && [{ key: Object.keys(request).join(", "), changes: [], splices: [splice] }];
}
