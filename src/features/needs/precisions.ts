// The same model in another precision, among the files that are installed.
import type { Context } from "../../services/context.ts";
import { describeModels } from "../models/describe.ts";
import type { ModelFacts } from "../models/facts.ts";
import { isSameModel } from "../models/names.ts";

/** ComfyUI-GGUF lists its files under folder names of its own. */
export const GGUF_FOLDERS: Record<string, string> = { diffusion_models: "unet_gguf", text_encoders: "clip_gguf" };

export async function installedPrecisions(
  { folder, name }: { folder?: string; name: string },
  context: Context,
): Promise<ModelFacts[]> {
  const folders = [folder, GGUF_FOLDERS[folder ?? ""]].filter((each) => each !== undefined);
  const found = folders.map(async (each) => {
    const names = ((await context.comfy.files.models(each)) ?? []).filter((other) => isSameModel(name, other));
    return (await describeModels(each, names, context)).models;
  });
  return (await Promise.all(found)).flat();
}
