// The files that a picture's names and Civitai's ids stand for: those that are installed, and links to the rest.
import type { Context } from "../../../../services/context.ts";
import type { WorkflowFile } from "../../../../workflow/document.ts";
import { lift } from "../../../../workflow/lift.ts";
import { loraFile } from "../../../../workflow/parameters/loras/request.ts";
import type { Prompt } from "../../../../workflow/prompt.ts";
import { nodeTypes } from "../../../../workflow/read.ts";
import { describeFolders } from "../../../models/bases.ts";
import type { ModelFacts } from "../../../models/facts.ts";
import type { Named } from "./recipe.ts";

/** Such as `urn:air:sdxl:lora:civitai:12@34`, where 34 is the version. An embedding's stands within a prompt. */
const MODEL_ID = /urn:air:[\w.-]+:(\w+):civitai:\d+@(\d+)(?:\+\d+)?/g;

/** By the type in a model's id. */
const FOLDERS = new Map([
  ["checkpoint", "checkpoints"],
  ["lora", "loras"],
  ["lycoris", "loras"],
  ["dora", "loras"],
  ["diffusionmodel", "diffusion_models"],
  ["unet", "diffusion_models"],
  ["text_encoders", "text_encoders"],
  ["clip", "text_encoders"],
  ["clipvision", "clip_vision"],
  ["embedding", "embeddings"],
  ["vae", "vae"],
  ["controlnet", "controlnet"],
  ["upscaler", "upscale_models"],
]);

export function findInstalled({ name, versionId }: Named, installed: ModelFacts[]): ModelFacts | undefined {
  const file = loraFile(
    name,
    installed.map((each) => each.name),
  );
  return (
    installed.find((each) => versionId && each.versionId === versionId) ?? installed.find((each) => each.name === file)
  );
}

/** Only the editor's format can say where a model comes from. */
export async function withLinks(
  prompt: Prompt,
  wanted: (Named & { folder: string })[],
  { comfy }: Context,
): Promise<WorkflowFile> {
  const file: WorkflowFile = { format: "api", prompt };
  const models = wanted.flatMap(({ name, folder, versionId }) =>
    versionId ? { name, directory: folder, url: `https://civitai.com/api/download/models/${versionId}` } : [],
  );
  if (models.length === 0) return file;
  return { format: "ui", document: { ...lift(prompt, await comfy.catalogue.of(nodeTypes(file))), models } };
}

/** For a graph from Civitai's own generator, which names each model by its id. `prompt` is changed in place. */
export async function withFileNames(prompt: Prompt, context: Context): Promise<WorkflowFile> {
  const wanted: (Named & { folder: string })[] = [];
  for (const { inputs } of Object.values(prompt)) {
    for (const [input, value] of Object.entries(inputs)) {
      if (typeof value !== "string") continue;
      const names = new Map<string, string>();
      for (const [id, type = "", version] of value.matchAll(MODEL_ID)) {
        const folder = FOLDERS.get(type);
        if (!folder) continue;
        const named = { name: `civitai_${version}.safetensors`, versionId: Number(version), folder };
        const installed = findInstalled(named, await describeFolders([folder], context));
        if (!installed) wanted.push(named);
        names.set(id, (installed ?? named).name);
      }
      inputs[input] = value.replace(MODEL_ID, (id) => names.get(id) ?? id);
    }
  }
  return withLinks(prompt, wanted, context);
}
