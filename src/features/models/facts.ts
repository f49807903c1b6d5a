// What is known of one model file. A field that is absent is unknown.
import type { FamilyName } from "./families.ts";

export type ModelKind = "checkpoint" | "diffusion_model" | "lora" | "controlnet" | "vae" | "text_encoder";

/** What the names and shapes of its tensors show. */
export interface Shapes {
  kind?: ModelKind;
  family?: FamilyName;
  /** Within the family, such as `schnell`, `inpaint` or `i2v`. */
  variant?: string;
  /** `fp16`, `bf16`, `fp8`, `Q4_K`: the type that holds most of its weights. */
  precision?: string;
  /** For a part that goes with a model: each family that its shapes allow. */
  fits?: FamilyName[];
  /** Of a LoRA: families that have only some of its layers. */
  fitsInPart?: FamilyName[];
  /** Of a VAE. */
  latentChannels?: number;
  /** Of a text encoder: its architecture and width, such as `t5-4096`. */
  encoder?: string;
  /** What a checkpoint holds besides the diffusion model. */
  holds?: ("text_encoder" | "vae")[];
}

/** What its metadata and sidecars say. All of it is a stranger's text, and any of it may be wrong. */
export interface Claims {
  /** The model that it was made for, such as `Pony` or `sdxl_base_v1-0`. */
  base?: string;
  triggers?: string[];
  /** The commonest captions in its training. They may or may not wake it. */
  tags?: string[];
  strength?: number;
  /** Where it was downloaded from. */
  source?: string;
  /** Civitai's id for it, by which pictures from there name it. */
  versionId?: number;
}

export interface ModelFacts extends Shapes, Claims {
  folder: string;
  /** As the server spells it. */
  name: string;
  bytes?: number;
  /** Set where `family` rests on claims alone. Such a family never refuses a run. */
  isFamilyClaimed?: true;
  /** Why the file cannot be read as a model. */
  fault?: string;
}
