// The checkpoints and diffusion models that a server has.
import type { Context } from "../../services/context.ts";
import { describeFolder } from "./describe.ts";
import type { ModelFacts } from "./facts.ts";

/** ComfyUI-GGUF lists its files under folder names of its own. */
export const BASE_FOLDERS = ["checkpoints", "diffusion_models", "unet_gguf"];
export const ENCODER_FOLDERS = ["text_encoders", "clip_gguf"];
/** Choosing a workflow does not wait long for a slow disk: names and sizes stand in for what is unread. */
const PATIENCE_MS = 3000;

export async function describeFolders(folders: string[], context: Context): Promise<ModelFacts[]> {
  const described = await Promise.all(folders.map((folder) => describeFolder(folder, context, PATIENCE_MS)));
  return described.flatMap(({ models }) => models);
}
