// The model files and input files that a workflow names, and which of them the server has.

import { isObject } from "../../base/json.ts";
import { quoteName } from "../../base/text.ts";
import type { Comfy } from "../../services/comfy/index.ts";
import { fileOnServer } from "../../services/comfy/job.ts";
import { baseName } from "../../services/hubs/hub.ts";
import type { Document, GraphNode } from "../../workflow/document.ts";
import { modelsInRows } from "../../workflow/models.ts";
import { LORA_ROWS } from "../../workflow/nodes/lora-rows.ts";
import { quirkOf } from "../../workflow/nodes/quirks.ts";
import type { Wiring } from "../../workflow/parameters/wiring.ts";
import { declaredInputs, optionsOf } from "../../workflow/validate/declared.ts";
import { isModelFile, mediaFault, mediaKindOf } from "../../workflow/validate/values.ts";
import { isListed, modelFinder } from "../models/installed.ts";
import { declaredModels, exactSource, type ModelSource, modelSources } from "./claims.ts";

export interface ModelNeed extends ModelSource {
  /** As the workflow names it, with any subfolder. */
  name: string;
  present: boolean;
  /** Only nodes that would not run name it. */
  inactive?: true;
}

/** What a model file is called in any message: `loras/ink.safetensors`. */
export function modelPath({ folder, name }: { folder?: string; name: string }): string {
  return quoteName([folder, name].filter(Boolean).join("/"));
}

/** A model file as one node names it. */
interface Mention {
  name: string;
  /** `Class.input`, or the class alone. */
  place: string;
  /** What the loader offers, where the server has that loader. */
  choices?: unknown[];
  inactive?: true;
}

/** For a file that declares no folder: the first row that fits the place where it is named. */
const USUAL_FOLDERS: [place: RegExp, folder: string][] = [
  [/lora/i, "loras"],
  [/clip_?vision/i, "clip_vision"],
  [/ipadapter/i, "ipadapter"],
  [/\.ckpt_name|^CheckpointLoader\w*$/, "checkpoints"],
  [/\.vae(_name)?$|VAELoader\w*$/, "vae"],
  [/\.unet_name|^U[Nn][Ee][Tt]Loader|^DiffusionModelLoader/, "diffusion_models"],
  [/\.clip_name|\.text_encoder|CLIPLoader/, "text_encoders"],
  [/control_?net/i, "controlnet"],
  [/^LatentUpscaleModelLoader/, "latent_upscale_models"],
  [/Upscale ?Model ?Loader/, "upscale_models"],
  [/^StyleModelLoader/, "style_models"],
  [/^ModelPatchLoader/, "model_patches"],
  [/^AudioEncoderLoader/, "audio_encoders"],
  [/^GLIGENLoader/, "gligen"],
  [/^HypernetworkLoader/, "hypernetworks"],
  [/^PhotoMakerLoader/, "photomaker"],
  [/^SAMLoader/, "sams"],
  [/^UltralyticsDetectorProvider/, "ultralytics"],
];

export const usualFolder = (place: string): string | undefined => USUAL_FOLDERS.find(([fits]) => fits.test(place))?.[1];

/** A LoRA stack keeps its names in rows, each with a switch of its own. */
function modelNames(value: unknown, depth = 0): string[] {
  if (typeof value === "string")
    return value.length < 256 && isModelFile(value) && !/\n|:\/\//.test(value) ? [value] : [];
  if (typeof value !== "object" || !value || depth > 3 || (isObject(value) && value.on === false)) return [];
  return Object.values(value).flatMap((inner) => modelNames(inner, depth + 1));
}

/** Each literal input of each installed node that the server would check. */
function checkedInputs({ compiled, catalogue, feeding }: Wiring) {
  return Object.entries(compiled.prompt).flatMap(([id, { class_type: type, inputs }]) => {
    const def = feeding.has(id) && catalogue.get(type);
    if (!def) return [];
    const declared = declaredInputs(def, inputs);
    const literals = Object.entries(inputs).filter(([, value]) => !Array.isArray(value));
    return literals.map(([input, value]) => ({ type, input, value, spec: declared.get(input)?.spec }));
  });
}

function mentionsIn(wiring: Wiring, nodes: GraphNode[], running: GraphNode[], declared: Set<string>): Mention[] {
  const checked = checkedInputs(wiring).flatMap(({ type, input, value, spec }) => {
    if (LORA_ROWS.has(type)) return [];
    const choices = spec && !spec[1]?.remote ? optionsOf(spec) : undefined;
    // Free text may hold a model's name without loading it, as a caption for the saved image does.
    const names = modelNames(value).filter((name) => spec?.[0] !== "STRING" || declared.has(baseName(name)));
    return names.map((name) => ({ name, place: `${type}.${input}`, choices }));
  });
  const inRows = [...wiring.feeding]
    .flatMap((id) => modelsInRows(id, wiring.node(id), wiring.catalogue))
    .map(({ name, class_type, choices }) => ({ name, place: class_type, choices }));
  const saved = (node: GraphNode): Mention[] =>
    quirkOf(node)?.role === "inert" ? [] : modelNames(node.widgets_values).map((name) => ({ name, place: node.type }));
  // Without a definition, an uninstalled node's values have no names. A subgraph's instance may hold them instead.
  const unknown = Object.entries(wiring.compiled.prompt)
    .filter(([id, node]) => wiring.feeding.has(id) && !wiring.catalogue.has(node.class_type))
    .flatMap(([, node]) => modelNames(node.inputs).map((name) => ({ name, place: node.class_type })));
  const rest = nodes.flatMap(saved).map((mention): Mention => ({ ...mention, inactive: true }));
  return [...checked, ...inRows, ...unknown, ...running.flatMap(saved), ...rest];
}

/** No model is this small, but an error page or a Git LFS pointer is. */
const LEAST_MODEL_BYTES = 1000;

/** Whether the listed file cannot be the one that a manifest describes. A size without a hash may be rounded down. */
export async function hasOtherSize(
  { name, folder, size, sha256 }: ModelSource & { name: string },
  { files }: Comfy,
): Promise<boolean> {
  const listed = folder ? await files.modelsWithSizes(folder) : undefined;
  const found = listed?.find((file) => file.name.replaceAll("\\", "/") === name)?.size;
  if (found === undefined) return false;
  if (size) return sha256 ? found !== size : found < size;
  return sha256 !== undefined && found <= LEAST_MODEL_BYTES;
}

/** `uninstalled` are the nodes of unknown type that would run. */
export function modelNeeds(
  document: Document,
  wiring: Wiring,
  { nodes, uninstalled }: { nodes: GraphNode[]; uninstalled: GraphNode[] },
  comfy: Comfy,
): Promise<ModelNeed[]> {
  const sources = modelSources(document, nodes);
  const onServer = modelFinder(comfy);
  const listed = declaredModels(document.models).map(([name]): Mention => ({ name, place: "", inactive: true }));
  const mentions = [...mentionsIn(wiring, nodes, uninstalled, new Set(sources.keys())), ...listed];
  const byName = Map.groupBy(mentions, ({ name }) => name.replaceAll("\\", "/"));
  // A list of models or an idle node may spell the same file without its subfolder, so only loaded ones are rivals.
  const loaded = Map.groupBy(
    byName.keys().filter((name) => !byName.get(name)?.[0]?.inactive),
    baseName,
  );
  const hasNamesake = (name: string): boolean => loaded.get(baseName(name))?.some((other) => other !== name) ?? false;
  return Promise.all(
    Array.from(byName, async ([name, all]) => {
      const { place, inactive } = all[0] as Mention;
      const source = hasNamesake(name) ? exactSource(name, document, nodes) : sources.get(baseName(name));
      const folder = source?.folder ?? usualFolder(place);
      const offers = all.flatMap(({ choices }) => (choices ? [choices] : []));
      const present = offers.length ? offers.every((choices) => isListed(name, choices)) : await onServer(name, folder);
      return { name, ...source, folder, present, ...(inactive && { inactive }) };
    }),
  );
}

export interface InputNeed {
  name: string;
  kind: string;
}

/** Images, videos and sounds that the workflow loads and the server's input folder lacks. */
export async function missingInputs(wiring: Wiring, comfy: Comfy): Promise<InputNeed[]> {
  const missing = new Map<string, InputNeed>();
  for (const { type, input, value, spec } of checkedInputs(wiring)) {
    const kind = spec && mediaKindOf(type, input, spec);
    if (!kind || typeof value !== "string") continue;
    // Loaders list only the top of the input folder, so any other file has to be asked for.
    if (
      mediaFault(value, spec, kind) ||
      (!optionsOf(spec)?.includes(value) && !(await comfy.files.has(fileOnServer(value, "input"))))
    )
      missing.set(value, { name: value, kind });
  }
  return [...missing.values()];
}
