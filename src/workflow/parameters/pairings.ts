// Which LoRAs, ControlNets, VAEs and text encoders a workflow uses with which models.
// Only links through ComfyUI's own nodes pair a part with a model: a node pack's node may convert what passes it.
import { nodePackFolderOf } from "../catalogue.ts";
import { isModelFile } from "../validate/values.ts";
import { loraRows } from "./loras/rows.ts";
import { distinctRoots, feedsOf, type ModelFile, type Root, rootsOf, settingOf } from "./model-flow.ts";
import { findPrompts } from "./prompts.ts";
import type { Port, Wiring } from "./wiring.ts";

export interface Pairing extends Port {
  folder: string;
  /** Several where one loader combines them, as with text encoders. One that fits is then enough. */
  names: string[];
  /** Several after a merge. Empty where any of them is not known. */
  models: ModelFile[];
  /** For a LoRA: the prompt that it works with, where that is known before the run. */
  prompt?: string;
}

const PARTS = {
  CLIP: { folder: "text_encoders", inputs: /^clip_name\d?$/ },
  VAE: { folder: "vae", inputs: /^vae_name$/ },
  CONTROL_NET: { folder: "controlnet", inputs: /^control_net_name$/ },
};

const isCore = (wiring: Wiring, id: string): boolean => !nodePackFolderOf(wiring.def(id));

function filesOf(roots: Root[]): ModelFile[] {
  const files = roots.flatMap(({ file }) => file ?? []);
  return files.length === roots.length ? files : [];
}

/** These nodes, and the core nodes that links of this type lead back to. */
function coreTrail(wiring: Wiring, ids: string[], type: string): string[] {
  const trail = new Set(ids);
  for (const id of trail) for (const [from] of feedsOf(wiring, id, type)) if (isCore(wiring, from)) trail.add(from);
  return [...trail];
}

function partsOf(wiring: Wiring, users: string[], type: keyof typeof PARTS, models: ModelFile[]): Pairing[] {
  const { folder, inputs } = PARTS[type];
  const feeders = coreTrail(wiring, users, type).flatMap((id) => feedsOf(wiring, id, type).map(([from]) => from));
  return [...new Set(feeders)].flatMap((node) => {
    const own = Object.keys(wiring.node(node).inputs).filter((input) => inputs.test(input));
    const names = own.map((input) => settingOf(wiring, node, input));
    return own[0] && names.every(isModelFile) ? { node, input: own[0], folder, names: names.map(String), models } : [];
  });
}

function samplerPairings(wiring: Wiring, sampler: string): Pairing[] {
  const guided = [sampler, ...feedsOf(wiring, sampler, "GUIDER").map(([from]) => from)];
  const models = filesOf(rootsOf(wiring, guided));
  if (models.length === 0 || !guided.every((id) => isCore(wiring, id))) return [];
  const conditioners = coreTrail(wiring, guided, "CONDITIONING");
  const isClass = (classes: RegExp) => (id: string) => classes.test(wiring.node(id).class_type);
  const latentFrom = (id: string): string[] => feedsOf(wiring, id, "LATENT").map(([from]) => from);
  const coders = [
    ...latentFrom(sampler).filter(isClass(/^VAEEncode(Tiled|ForInpaint)?$/)),
    ...[...wiring.active].filter(isClass(/^VAEDecode(Tiled)?$/)).filter((id) => latentFrom(id).includes(sampler)),
  ];
  return [
    ...partsOf(wiring, conditioners, "CLIP", models),
    ...partsOf(wiring, conditioners, "CONTROL_NET", models),
    ...partsOf(wiring, coders, "VAE", models),
  ];
}

/** With every text that is joined to it. Undefined if the LoRA's own node adds to it. */
function promptFor(wiring: Wiring, loraNode: string): string | undefined {
  const slots = findPrompts(wiring, "positive").flat();
  const makers = wiring.upstream(slots.flatMap(({ use }) => wiring.feeder(use) ?? []));
  if (slots.length === 0 || makers.has(loraNode)) return undefined;
  const ports = [...slots.map(({ origin }) => origin), ...wiring.portsOf(makers)];
  return ports.flatMap((port) => (typeof wiring.value(port) === "string" ? wiring.value(port) : [])).join("\n");
}

export function pairingsOf(wiring: Wiring): Pairing[] {
  const loras = loraRows(wiring)
    .filter(({ isOn }) => isOn)
    .map(({ node, input, name }): Pairing => {
      const roots = rootsOf(wiring, [node]);
      // A stacker has no model of its own, and hands its list to a node that has.
      const models = filesOf(roots.length ? roots : distinctRoots(wiring));
      return { node, input, folder: "loras", names: [name], models, prompt: promptFor(wiring, node) };
    });
  const loadsPart = wiring.ports.some(({ input }) => Object.values(PARTS).some(({ inputs }) => inputs.test(input)));
  const samplers = loadsPart ? [...wiring.active].filter((id) => wiring.gives(id, "LATENT")) : [];
  return [...loras, ...samplers.flatMap((id) => samplerPairings(wiring, id))];
}
