import { existsSync, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { annotated, inside } from "../folder.ts";
import type { Server } from "../server.ts";
import { runNode } from "./behaviours.ts";
import {
  type Behaviour,
  choicesOf,
  type Definition,
  isUpload,
  type NodeCall,
  type NodeResult,
  type Spec,
} from "./definition.ts";

export const MODEL_FOLDERS = `checkpoints configs loras vae text_encoders diffusion_models clip_vision style_models
  embeddings diffusers vae_approx controlnet gligen upscale_models latent_upscale_models custom_nodes datasets
  hypernetworks photomaker classifiers model_patches audio_encoders background_removal frame_interpolation
  geometry_estimation optical_flow detection`.split(/\s+/);

/** The model folder that an input picks from, by `Class.input` or by the input's name without a trailing number. */
const FOLDER_OF: Record<string, string> = {
  ckpt_name: "checkpoints",
  lora_name: "loras",
  vae_name: "vae",
  unet_name: "diffusion_models",
  clip_name: "text_encoders",
  control_net_name: "controlnet",
  style_model_name: "style_models",
  audio_encoder_name: "audio_encoders",
  text_encoder: "text_encoders",
  bg_removal_name: "background_removal",
  gligen_name: "gligen",
  hypernetwork_name: "hypernetworks",
  photomaker_model_name: "photomaker",
  "FrameInterpolationModelLoader.model_name": "frame_interpolation",
  "LoadDA3Model.model_name": "geometry_estimation",
  "LoadMoGeModel.model_name": "geometry_estimation",
  "CLIPVisionLoader.clip_name": "clip_vision",
  "UpscaleModelLoader.model_name": "upscale_models",
  "LatentUpscaleModelLoader.model_name": "latent_upscale_models",
  "ModelPatchLoader.name": "model_patches",
};

function folderOf(className: string, input: string): string | undefined {
  return FOLDER_OF[`${className}.${input}`] ?? FOLDER_OF[input.replace(/\d$/, "")];
}

function isModelFile(name: unknown): name is string {
  return /\.(safetensors|sft|ckpt|pt2?|pth|bin|pkl|gguf)$/.test(String(name));
}

/** The installed node classes. */
export class Catalogue {
  readonly #classes = new Map<string, { definition: Definition; behaviour?: Behaviour }>();
  readonly #server: Server;

  constructor(server: Server) {
    this.#server = server;
  }

  /** Only `input` is needed of the definition. Model files among its choices count as installed. */
  add(name: string, given: Partial<Definition>, behaviour?: Behaviour): void {
    const { input = {}, output = [] } = given;
    const definition: Definition = {
      input,
      input_order: Object.fromEntries(Object.entries(input).map(([group, specs]) => [group, Object.keys(specs)])),
      output,
      output_is_list: output.map(() => false),
      output_name: output,
      name,
      display_name: name,
      description: "",
      python_module: "custom_nodes.example_pack",
      category: "example",
      output_node: false,
      ...given,
    };
    if (!this.#server.has.priceBadge) delete definition.price_badge;
    this.#classes.set(name, { definition, behaviour });
    for (const [key, spec] of Object.entries(input.required ?? {})) {
      const installed = this.#server.models[folderOf(name, key) ?? ""];
      installed?.push(...(choicesOf(spec) ?? []).filter(isModelFile).filter((file) => !installed.includes(file)));
    }
  }

  delete(name: string): boolean {
    return this.#classes.delete(name);
  }

  names(): string[] {
    return [...this.#classes.keys()];
  }

  /** With the files that are there now as its choices. */
  get(name: string): Definition | undefined {
    const definition = this.#classes.get(name)?.definition;
    if (!definition?.input.required) return definition;
    const specs = Object.entries(definition.input.required).map(([key, spec]) => [key, this.#current(name, key, spec)]);
    return { ...definition, input: { ...definition.input, required: Object.fromEntries(specs) } };
  }

  run(call: NodeCall): Promise<NodeResult> {
    return runNode(call, this.#classes.get(call.node.class_type)?.behaviour);
  }

  modelsIn(folder: string): string[] {
    const { models, options } = this.#server;
    const path = options.root && join(options.root, "models", folder);
    const onDisk = path && existsSync(path) ? readdirSync(path, { recursive: true }).filter(isModelFile) : [];
    const names = onDisk.map((name) => name.replaceAll(sep, "/"));
    return [...new Set([...(models[folder] ?? []), ...names])].sort().map((name) => this.#server.native(name));
  }

  /** The file that an upload input's value names. */
  uploaded(value: string, [, options]: Spec): Uint8Array | undefined {
    const { type = options?.image_folder === "output" ? "output" : "input", name } = annotated(value);
    return this.#server.files[type].read(inside(name) ?? "");
  }

  #current(className: string, key: string, spec: Spec): Spec {
    const [type, options] = spec;
    const folder = folderOf(className, key);
    let choices = choicesOf(spec);
    if (!choices || options?.remote) return spec;
    if (folder) choices = [...this.#server.nodes.modelsIn(folder), ...choices.filter((item) => !isModelFile(item))];
    else if (isUpload(spec)) {
      const kind = options?.image_upload ? /^image/ : options?.video_upload ? /^video/ : /^(audio|video)/;
      const fits = (name: string): boolean => !name.includes("/") && kind.test(getMimeType(name) ?? "audio");
      choices = this.#server.files.input.list().filter(fits).sort();
    } else return spec;
    return type === "COMBO" ? [type, { ...options, options: choices }] : [choices, options ?? {}];
  }
}
