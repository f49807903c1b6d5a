// Inpainting and outpainting on the plain graph. A copy of the picture is sampled at the model's own size, and only
// the masked part of that is laid over the original, so every other pixel stays as it was.
import type { Prompt, PromptNode } from "../../../workflow/prompt.ts";

export const PAINTING_TASKS = ["inpainting", "outpainting"];
const MARGIN = 128;

const node = (class_type: string, inputs: Record<string, unknown>): PromptNode => ({ class_type, inputs });

/** `plain` is the image-to-image graph. */
export function paintingPrompt(task: string, plain: Prompt): Prompt {
  const changed = (id: number, inputs: object): PromptNode => {
    const old = plain[id] as PromptNode;
    return node(old.class_type, { ...old.inputs, ...inputs });
  };
  const margins = { left: MARGIN, top: MARGIN, right: MARGIN, bottom: MARGIN };
  const [source, picture, mask] =
    task === "inpainting"
      ? [node("LoadImageMask", { image: "(your mask)", channel: "red" }), ["8", 0], ["10", 0]]
      : [node("ImagePadForOutpaint", { image: ["8", 0], ...margins, feathering: 0 }), ["10", 0], ["10", 1]];
  return {
    ...plain,
    // Without a prompt, the model goes by the picture around the mask.
    2: changed(2, { text: "" }),
    9: changed(9, { image: picture }),
    10: source,
    // It serves inpainting checkpoints and ordinary ones alike.
    4: node("InpaintModelConditioning", {
      positive: ["2", 0],
      negative: ["3", 0],
      vae: ["1", 2],
      pixels: ["9", 0],
      mask,
      noise_mask: true,
    }),
    5: changed(5, { positive: ["4", 0], negative: ["4", 1], latent_image: ["4", 2], denoise: 1 }),
    11: node("ImageCompositeMasked", { destination: picture, source: ["6", 0], x: 0, y: 0, resize_source: true, mask }),
    7: changed(7, { images: ["11", 0] }),
  };
}
