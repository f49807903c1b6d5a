// A plain graph around any SD 1.5 or SDXL checkpoint.
import type { Prompt } from "../../../workflow/prompt.ts";
import type { ModelFacts } from "../../models/facts.ts";
import type { FamilyName } from "../../models/families.ts";
import { PAINTING_TASKS, paintingPrompt } from "./painting.ts";

/** A checkpoint that was trained to inpaint does nothing else. */
export function plainTasksOf({ variant }: ModelFacts): string[] {
  return variant === "inpaint" ? PAINTING_TASKS : ["text-to-image", "image-to-image", ...PAINTING_TASKS];
}

/** Where a checkpoint's tensors cannot be read, its name often tells what it is, and otherwise its size in GB. */
const GUESSES: { family: FamilyName; side: number; name: RegExp; sizes: number[] }[] = [
  { family: "SDXL", side: 1024, name: /xl(?![a-z])|sdxl|pony|illustrious|noobai/i, sizes: [6.94, 7.11, 13.88] },
  { family: "SD 1.5", side: 512, name: /sd.?1[._-]?5|v1-[45]/i, sizes: [2.13, 2.3, 2.38, 3.85, 4.27, 7.7] },
];
const SIZE_TOLERANCE = 0.1;
/** Checkpoints of other models, or of these for other graphs. */
const UNSUITED =
  /flux|sd.?3|cascade|ltx|hunyuan|(?<![a-z])(wan|svd|sam\d?|ace)(?![a-z])|audio|video|zero123|sv3d|lumina|aura|hidream|qwen|z.?image|refiner|inpaint|upscal|pix2pix|supir|pose/i;
/** Distilled checkpoints burn at the usual settings. */
const SAMPLING: [name: RegExp, settings: object][] = [
  [/lcm/i, { steps: 6, cfg: 1.5, sampler_name: "lcm", scheduler: "sgm_uniform" }],
  [/turbo|lightning|hyper|dmd/i, { steps: 6, cfg: 1.5, sampler_name: "euler_ancestral", scheduler: "sgm_uniform" }],
  [/^/, { steps: 25, cfg: 6, sampler_name: "dpmpp_2m", scheduler: "karras" }],
];

export const PLAIN_FAMILIES = GUESSES.map(({ family }) => family);

/** Its family, if it suits this graph. */
export function plainFamilyOf(model: ModelFacts): FamilyName | undefined {
  const { folder, name, bytes = 0, family, variant, holds, precision, fault } = model;
  if (folder !== "checkpoints" || fault) return undefined;
  if (precision)
    return (!variant || variant === "inpaint") && holds?.length === 2
      ? PLAIN_FAMILIES.find((each) => each === family)
      : undefined;
  if (UNSUITED.test(name)) return undefined;
  if (family) return PLAIN_FAMILIES.find((each) => each === family);
  const guess =
    GUESSES.find((each) => each.name.test(name)) ??
    GUESSES.find(({ sizes }) => sizes.some((gb) => Math.abs(bytes / 1e9 - gb) < SIZE_TOLERANCE));
  return guess?.family;
}

export function plainPrompt(task: string, model: ModelFacts): Prompt {
  if (PAINTING_TASKS.includes(task)) return paintingPrompt(task, plainPrompt("image-to-image", model));
  const { name, family } = model;
  const side = GUESSES.find((row) => row.family === family)?.side ?? 0;
  const node = (class_type: string, inputs: Record<string, unknown>) => ({ class_type, inputs });
  const fromImage = task === "image-to-image";
  const start: Prompt = fromImage
    ? {
        // No server has this file, so a run without `image` is refused rather than made from a sample.
        8: node("LoadImage", { image: "(your image)" }),
        9: node("ImageScaleToTotalPixels", {
          image: ["8", 0],
          upscale_method: "lanczos",
          megapixels: (side / 1024) ** 2,
          resolution_steps: 8,
        }),
        4: node("VAEEncode", { pixels: ["9", 0], vae: ["1", 2] }),
      }
    : { 4: node("EmptyLatentImage", { width: side, height: side, batch_size: 1 }) };
  return {
    1: node("CheckpointLoaderSimple", { ckpt_name: name }),
    2: node("CLIPTextEncode", { clip: ["1", 1], text: "a red fox in a snowy forest, soft morning light" }),
    3: node("CLIPTextEncode", { clip: ["1", 1], text: "blurry, low quality, watermark" }),
    ...start,
    5: node("KSampler", {
      model: ["1", 0],
      positive: ["2", 0],
      negative: ["3", 0],
      latent_image: ["4", 0],
      seed: 0,
      ...SAMPLING.find(([pattern]) => pattern.test(name))?.[1],
      denoise: fromImage ? 0.6 : 1,
    }),
    6: node("VAEDecode", { samples: ["5", 0], vae: ["1", 2] }),
    7: node("SaveImage", { images: ["6", 0], filename_prefix: "ComfyUI" }),
  };
}
