// The named parameters. Each finds its alternatives in a workflow; more than one makes the name ambiguous there.

import { stringifyJson } from "../../base/json.ts";
import { type MediaKind, mediaKindOf } from "../validate/values.ts";
import { labelsOf } from "./labels.ts";
import { rowsAt } from "./lora-rows.ts";
import { loadersOf, MASK_LOADER, mainLoaders, type Part, PICTURE_PARTS } from "./pictures.ts";
import { findPrompts } from "./prompts.ts";
import { findSeeds } from "./seeds.ts";
import { findSides } from "./size-sources.ts";
import type { Port, Slot, Wiring } from "./wiring.ts";

export type Group = "prompts" | "sampling" | "size" | "models" | "media" | "output" | "other";

export interface Role {
  group: Group;
  aliases?: string[];
  find: (wiring: Wiring) => Slot[][];
  /** Widgets that hold the same value are one parameter, as a prompt written out for both base and refiner is. */
  mergeEqual?: true;
}

type NodeTest = (wiring: Wiring, id: string) => boolean;

const generates: NodeTest = (wiring, id) =>
  wiring.gives(id, "LATENT", "CONDITIONING") || Boolean(wiring.def(id)?.api_node);

/** Inputs by the last part of their name. The first pattern that matches anything decides. */
function named(patterns: RegExp[], on: NodeTest = () => true): Role["find"] {
  return (wiring) => {
    for (const pattern of patterns) {
      const ports = wiring.ports.filter((port) => pattern.test(leafName(port)) && on(wiring, port.node));
      const slots = ports.filter((port) => isSetting(wiring, port)).map((port) => [wiring.slot(port)]);
      if (slots.length) return slots;
    }
    return [];
  };
}

function media(kind: MediaKind): Role["find"] {
  return (wiring) => wiring.ports.filter((port) => mediaAt(wiring, port) === kind).map((port) => [wiring.slot(port)]);
}

export const ROLES: Record<string, Role> = {
  positive_prompt: {
    group: "prompts",
    aliases: ["prompt", "positive"],
    find: (wiring) => findPrompts(wiring, "positive"),
    mergeEqual: true,
  },
  negative_prompt: {
    group: "prompts",
    aliases: ["negative"],
    find: (wiring) => findPrompts(wiring, "negative"),
    mergeEqual: true,
  },
  lyrics: { group: "prompts", find: named([/^lyrics$/]) },
  seed: { group: "sampling", aliases: ["noise_seed"], find: (wiring) => [findSeeds(wiring)].filter((s) => s.length) },
  steps: { group: "sampling", find: named([/^steps$/, /^(steps_total|num_inference_steps)$/]) },
  cfg: { group: "sampling", aliases: ["cfg_scale"], find: named([/^(cfg|cfg_conds|video_cfg)$/, /^cfg_scale$/]) },
  guidance: { group: "sampling", find: named([/^guidance(_scale)?$/]) },
  sampler_name: { group: "sampling", aliases: ["sampler"], find: named([/^sampler_name$/]), mergeEqual: true },
  scheduler: { group: "sampling", find: named([/^scheduler$/]), mergeEqual: true },
  denoise: { group: "sampling", find: named([/^denoise$/]) },
  width: { group: "size", find: (wiring) => findSides(wiring, "width"), mergeEqual: true },
  height: { group: "size", find: (wiring) => findSides(wiring, "height"), mergeEqual: true },
  megapixels: { group: "size", find: named([/^megapixels$/]), mergeEqual: true },
  aspect_ratio: { group: "size", find: named([/^(aspect_)?ratio$/]), mergeEqual: true },
  batch_size: { group: "size", find: batchSizes, mergeEqual: true },
  length: {
    group: "size",
    aliases: ["frames", "num_frames"],
    find: named([/^(length|frames_number|video_frames|num_frames)$/], generates),
    mergeEqual: true,
  },
  duration: {
    group: "size",
    aliases: ["seconds"],
    find: durations,
    mergeEqual: true,
  },
  fps: { group: "size", aliases: ["frame_rate"], find: named([/^(fps|frame_rate)$/]), mergeEqual: true },
  checkpoint: { group: "models", find: named([/^ckpt_name$/]), mergeEqual: true },
  diffusion_model: { group: "models", aliases: ["unet"], find: named([/^unet_name$/]), mergeEqual: true },
  text_encoder: { group: "models", aliases: ["clip"], find: named([/^(clip_name\d?|text_encoder)$/], loads("CLIP")) },
  vae: { group: "models", find: named([/^vae_name$/]), mergeEqual: true },
  lora: { group: "models", find: orRows(named([/^lora_name$/])) },
  lora_strength: { group: "models", find: orRows(loraStrengths) },
  controlnet: { group: "models", find: named([/^control_net_name$/]) },
  image: { group: "media", aliases: ["input_image"], find: mainPictures },
  ...Object.fromEntries(Object.entries(PICTURE_PARTS).map(pictureRole)),
  mask: { group: "media", find: named([/^image$/], (wiring, id) => wiring.node(id).class_type === MASK_LOADER) },
  video: { group: "media", aliases: ["input_video"], find: media("video") },
  audio: { group: "media", aliases: ["input_audio"], find: media("audio") },
  filename_prefix: { group: "output", find: named([/^filename_prefix$/]), mergeEqual: true },
};

/** `loras.0.` for a field of a dynamic group. */
function rowOf({ input }: Port): string {
  return input.slice(0, input.lastIndexOf(".") + 1);
}

/** Where no dropdown names a LoRA, the rows of a stack do. */
function orRows(find: Role["find"]): Role["find"] {
  return (wiring) => {
    const found = find(wiring);
    if (found.length) return found;
    return wiring.ports.filter((port) => rowsAt(wiring, port).length).map((port) => [wiring.slot(port)]);
  };
}

/** Failing a latent's, that of a node which makes pictures out of nothing. On one that takes pictures it is a chunk size. */
function batchSizes(wiring: Wiring): Slot[][] {
  const latents = named([/^batch_size$/], generates)(wiring);
  const isSource: NodeTest = (_, id) =>
    wiring.gives(id, "IMAGE") && wiring.portsOf([id]).every((port) => isSetting(wiring, port));
  return latents.length ? latents : named([/^batch_size$/], isSource)(wiring);
}

function mainPictures(wiring: Wiring): Slot[][] {
  const loaders = mainLoaders(wiring);
  return loaders.length ? loaders.map((port) => [wiring.slot(port)]) : media("image")(wiring);
}

function pictureRole([name, part]: [string, Part]): [string, Role] {
  const end = part === "first_frame" ? "start" : "end";
  const aliases = typeof part === "number" ? [`image_${part}`] : [`${end}_frame`, `${end}_image`];
  return [
    name,
    { group: "media", aliases, find: (wiring) => loadersOf(wiring, part).map((port) => [wiring.slot(port)]) },
  ];
}

function loads(type: string): NodeTest {
  return (wiring, id) => wiring.gives(id, type);
}

/** A video's length in seconds is often a primitive that a formula turns into frames. Only its label shows that. */
function durations(wiring: Wiring): Slot[][] {
  const inputs = named([/^(duration(_seconds)?|seconds)$/], generates)(wiring);
  if (inputs.length) return inputs;
  const lengths = ROLES.length?.find(wiring).flatMap(([slot]) => (slot && wiring.feeder(slot.origin)) ?? []) ?? [];
  const labelled = (port: Port): boolean => labelsOf(wiring, port).some((label) => /duration|seconds/i.test(label));
  const formulas = lengths.filter((id) => wiring.gives(id, "FLOAT") && !wiring.gives(id, "IMAGE"));
  return wiring
    .portsOf(formulas)
    .map((port) => wiring.slot(port))
    .filter(({ origin }) => labelled(origin))
    .map((slot) => [slot]);
}

/** A LoRA's strength covers both the model and the text encoder. */
function loraStrengths(wiring: Wiring): Slot[][] {
  const slots = named([/^strength_(model|clip)$/], (_, id) => "lora_name" in wiring.node(id).inputs)(wiring).flat();
  const inGroups = named([/^strength(_model|_clip)?$/])(wiring)
    .flat()
    .filter(({ use }) => rowOf(use) && `${rowOf(use)}lora_name` in wiring.node(use.node).inputs);
  return [...Map.groupBy([...slots, ...inGroups], ({ use }) => `${use.node}.${rowOf(use)}`).values()];
}

export function leafName({ input }: Port): string {
  return input.slice(input.lastIndexOf(".") + 1);
}

/** An input that takes a value which a person could type. */
export function isSetting(wiring: Wiring, port: Port): boolean {
  const typed = /^(INT|FLOAT|STRING|BOOLEAN|COMBO|COMFY_DYNAMICCOMBO)/.test(wiring.type(port));
  return typed || wiring.source(wiring.origin(port)) !== undefined;
}

export function mediaAt(wiring: Wiring, port: Port): MediaKind | undefined {
  const spec = wiring.spec(port);
  return spec && mediaKindOf(wiring.node(port.node).class_type, port.input, spec);
}

const ROLE_BY_NAME = new Map(
  Object.entries(ROLES)
    .flatMap(([role, { aliases = [] }]) => [role, ...aliases].map((name) => [name, role] as const))
    .reverse(),
);

export function roleNamed(name: string): string | undefined {
  return ROLE_BY_NAME.get(name);
}

/** Joins the alternatives that one edit would change together, and with `equal` those that hold the same value. */
export function merge(wiring: Wiring, alternatives: Slot[][], equal = false): Slot[][] {
  const identity = (slot: Slot): string | undefined =>
    equal && wiring.source(slot.origin) ? stringifyJson(wiring.value(slot.origin)) : wiring.widgetKey(slot);
  const groups = Map.groupBy(alternatives, (slots) => [...new Set(slots.map(identity))].sort().join("\n"));
  return Array.from(groups.values(), (group) => group.flat());
}

export function findRole(wiring: Wiring, name: string): Slot[][] {
  const role = ROLES[name];
  if (!role) return [];
  // A name means the first workflow that has it, and not one joined to it later. One seed stands for all.
  for (const layer of name === "seed" ? [wiring] : wiring.layers) {
    const found = role.find(layer);
    const isDerived =
      layer !== wiring && /^(megapixels|aspect_ratio)$/.test(name) && findSides(layer, "width").length > 0;
    if (found.length || isDerived) return merge(wiring, found, role.mergeEqual);
  }
  return [];
}
