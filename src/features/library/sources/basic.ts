// `auto:<task>/<checkpoint>`: a plain graph around any SD 1.5 or SDXL checkpoint.

import { Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import type { Opened } from "../../../services/opened.ts";
import { lift } from "../../../workflow/lift.ts";
import { Draft } from "../../../workflow/parameters/draft.ts";
import type { Prompt } from "../../../workflow/prompt.ts";
import { nodeTypes } from "../../../workflow/read.ts";
import { controlAddress } from "../../../workflow/widgets.ts";
import type { Entry } from "../search/entry.ts";
import { shapeOfTask } from "../search/shape.ts";

const BASIC_TASKS = ["text-to-image", "image-to-image"];

/** ComfyUI does not say what a checkpoint is. Its name often does, and otherwise its size in GB. Best first. */
const FAMILIES = [
  { family: "SDXL", side: 1024, name: /xl(?![a-z])|sdxl|pony|illustrious|noobai/i, sizes: [6.94, 7.11, 13.88] },
  { family: "SD1.5", side: 512, name: /sd.?1[._-]?5|v1-[45]/i, sizes: [2.13, 2.3, 2.38, 3.85, 4.27, 7.7] },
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

interface Checkpoint {
  name: string;
  family: string;
  side: number;
}

async function suitedCheckpoints({ comfy }: Context): Promise<Checkpoint[]> {
  const files =
    (await comfy.files.modelsWithSizes("checkpoints")) ??
    (await comfy.files.models("checkpoints"))?.map((name) => ({ name, size: undefined })) ??
    [];
  const found = files.flatMap(({ name, size = 0 }) => {
    const row =
      FAMILIES.find((each) => each.name.test(name)) ??
      FAMILIES.find(({ sizes }) => sizes.some((gb) => Math.abs(size / 1e9 - gb) < SIZE_TOLERANCE));
    return row && !UNSUITED.test(name) ? [{ name, row }] : [];
  });
  return found
    .sort((a, b) => FAMILIES.indexOf(a.row) - FAMILIES.indexOf(b.row))
    .map(({ name, row: { family, side } }) => ({ name, family, side }));
}

/** One for each task, with the best checkpoint; none without one. */
export async function basicEntries(context: Context): Promise<Entry[]> {
  const [checkpoint] = await suitedCheckpoints(context);
  if (!checkpoint) return [];
  return BASIC_TASKS.map((task) => ({
    ref: `auto:${task}/${checkpoint.name}`,
    origin: "basic",
    version: "bundled",
    title: `${checkpoint.family} ${task.replaceAll("-", " ")}`,
    tasks: [task.replaceAll("-", " ")],
    models: [checkpoint.family],
    about: "checkpoint",
    ...shapeOfTask(task),
  }));
}

function basicPrompt(task: string, { name, side }: Checkpoint): Prompt {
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

export async function openBasic(task: string, name: string, context: Context): Promise<Opened> {
  const checkpoint = (await suitedCheckpoints(context)).find((each) => each.name === name);
  if (!checkpoint || !BASIC_TASKS.includes(task)) {
    throw new Refusal(
      "not_found",
      `auto:<task>/<checkpoint> takes ${BASIC_TASKS.join(" or ")} and an installed SD 1.5 or SDXL checkpoint, not ${quote(`${task}/${name}`, 160)}.`,
    );
  }
  const prompt = basicPrompt(task, checkpoint);
  const catalogue = await context.comfy.catalogue.of(nodeTypes({ format: "api", prompt }));
  const draft = new Draft(lift(prompt, catalogue), catalogue);
  const control = controlAddress(draft.view, { path: ["5"], widget: "seed" });
  if (control) draft.set(control, "randomize");
  return { ref: `auto:${task}/${name}`, file: { format: "ui", document: draft.view.document } };
}
