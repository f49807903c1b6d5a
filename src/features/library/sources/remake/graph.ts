// Puts a recipe into a text-to-image graph: the plain one, or a family's pack.
import { quote } from "../../../../base/text.ts";
import type { Parameters } from "../../../../media/parameters.ts";
import { isLink, type Prompt, type PromptLink, type PromptNode } from "../../../../workflow/prompt.ts";
import { isModelFile } from "../../../../workflow/validate/values.ts";
import { plainPrompt } from "../plain.ts";
import { nodesOf, replaceNode } from "../refit.ts";
import { type Named, type Recipe, recipeOf, type SecondPass } from "./recipe.ts";

/** A recipe whose names are files, as the server spells them where it has them. */
export interface Resolved extends Recipe {
  vae?: string;
  upscaleModel?: string;
}

/** One that is not installed keeps its place in the graph, so a run is refused and a plan can fetch it. */
export const absent = (named: Named): Named => ({
  ...named,
  name: isModelFile(named.name) ? named.name : `${named.name}.safetensors`,
});

function add(prompt: Prompt, class_type: string, inputs: PromptNode["inputs"]): PromptLink {
  const id = String(Math.max(0, ...Object.keys(prompt).map(Number).filter(Number.isInteger)) + 1);
  prompt[id] = { class_type, inputs };
  return [id, 0];
}

/** The links that now feed inputs of this name from `from` come from `to`, but for those of `to` itself. */
function reroute(prompt: Prompt, input: string, from: unknown, to: PromptLink): void {
  for (const [id, { inputs }] of Object.entries(prompt))
    if (id !== to[0] && String(inputs[input]) === String(from)) inputs[input] = to;
}

/** In each input of that name, or in the number node that feeds it. False if the graph has no such input. */
function set(prompt: Prompt, name: string, value: unknown): boolean {
  const holders = Object.values(prompt).filter(({ inputs }) => name in inputs);
  for (const { inputs } of holders) {
    const source = isLink(inputs[name]) && prompt[(inputs[name] as PromptLink)[0]]?.inputs;
    if (source && "value" in source) source.value = value;
    else inputs[name] = value;
  }
  return holders.length > 0;
}

const defined = (values: object): [string, unknown][] =>
  Object.entries(values).filter(([, value]) => value !== undefined);
const first = (prompt: Prompt, classes: RegExp): PromptNode["inputs"] | undefined =>
  nodesOf(prompt, classes)[0]?.[1].inputs;

/** Gives the values that the graph has no input for. */
function putValues(prompt: Prompt, { sampling: { seed, ...sampling }, size, guidance }: Recipe): string[] {
  if (seed !== undefined) for (const name of ["seed", "noise_seed"]) set(prompt, name, seed);
  const unset = defined({ ...sampling, ...size, guidance }).filter(([name, value]) => !set(prompt, name, value));
  // A graph with no cfg samples as at 1.
  return unset
    .filter(([name, value]) => name !== "cfg" || value !== 1)
    .map(([name, value]) => `${name} ${quote(value)}`);
}

/** False if there is a negative prompt that counts, and no place for it. */
function putTexts(prompt: Prompt, { positive, negative, sampling }: Recipe): boolean {
  const sampler = first(prompt, /^KSampler$/);
  const negativeId = (sampler?.negative as PromptLink | undefined)?.[0];
  for (const [id, { inputs }] of nodesOf(prompt, /^CLIPTextEncode$/))
    inputs.text = id === negativeId ? negative : positive;
  if (!negativeId) return !negative || sampling.cfg === 1;
  // Packs for distilled models zero the negative, which is right only at cfg 1.
  if (sampler?.cfg !== 1)
    prompt[negativeId] = {
      class_type: "CLIPTextEncode",
      inputs: { clip: first(prompt, /^CLIPTextEncode$/)?.clip, text: negative },
    };
  return true;
}

function putLoras(prompt: Prompt, { loras, clipSkip = 1 }: Recipe, isPlain: boolean): void {
  // The picture's steps and cfg were chosen without the pack's own speed LoRA.
  for (const [id, { inputs }] of nodesOf(prompt, /^LoraLoaderModelOnly$/))
    replaceNode(prompt, id, inputs.model as PromptLink);
  let model: PromptLink = [nodesOf(prompt, /^(CheckpointLoader|UNETLoader|UnetLoader)/)[0]?.[0] ?? "", 0];
  let clip = first(prompt, /^CLIPTextEncode$/)?.clip;
  for (const { name, strength = 1, clipStrength = strength } of loras) {
    const loader = add(prompt, "LoraLoader", {
      model,
      clip,
      lora_name: name,
      strength_model: strength,
      strength_clip: clipStrength,
    });
    reroute(prompt, "model", model, loader);
    reroute(prompt, "clip", clip, [loader[0], 1]);
    [model, clip] = [loader, [loader[0], 1]];
  }
  // Only CLIP has layers to skip. Civitai writes a clip skip for every family.
  if (isPlain && clipSkip > 1)
    reroute(prompt, "clip", clip, add(prompt, "CLIPSetLastLayer", { clip, stop_at_clip_layer: -clipSkip }));
}

function enlarge(prompt: Prompt, decoder: PromptNode["inputs"], second: SecondPass, upscaleModel?: string): PromptLink {
  const { samples, vae } = decoder;
  const { width, height, factor, upscaler } = second;
  const isLatent = /^latent/i.test(upscaler);
  const named = /nearest/i.test(upscaler) ? "nearest-exact" : isLatent && /bicubic/i.test(upscaler) && "bicubic";
  const upscale_method = named || (isLatent ? "bilinear" : "lanczos");
  const scale = (type: string, input: object): PromptLink =>
    factor && !upscaleModel
      ? add(prompt, `${type}By`, { ...input, upscale_method, scale_by: factor })
      : // A height of 0 keeps the picture's shape. How much an upscale model enlarges is not known here.
        add(prompt, type, { ...input, upscale_method, width, height: factor ? 0 : height, crop: "center" });
  if (isLatent) return scale("LatentUpscale", { samples });
  let image = add(prompt, "VAEDecode", { samples, vae });
  if (upscaleModel) {
    const upscale_model = add(prompt, "UpscaleModelLoader", { model_name: upscaleModel });
    image = add(prompt, "ImageUpscaleWithModel", { upscale_model, image });
  }
  return add(prompt, "VAEEncode", { pixels: scale("ImageScale", { image }), vae });
}

/** False if the graph samples in a way that one more KSampler would not repeat. */
function putSecondPass(prompt: Prompt, { second, upscaleModel }: Resolved): boolean {
  const [sampler, decoder] = [first(prompt, /^KSampler$/), first(prompt, /^VAEDecode$/)];
  if (!second || !sampler || !decoder) return !second;
  const latent_image = enlarge(prompt, decoder, second, upscaleModel);
  decoder.samples = add(prompt, "KSampler", {
    ...sampler,
    ...Object.fromEntries(defined(second.sampling)),
    latent_image,
  });
  return true;
}

/** The plain graph unless a pack's is given, which is changed in place. `lost` is what found no place in it. */
export function graphOf(recipe: Resolved, pack?: Prompt): { prompt: Prompt; lost: string[] } {
  const name = recipe.model?.name ?? "(your checkpoint)";
  const prompt = pack ?? plainPrompt("text-to-image", { folder: "checkpoints", name, family: "SD 1.5" });
  // In A1111 a sampler that is named without a schedule uses the model's own.
  if (!pack && recipe.sampling.sampler_name) set(prompt, "scheduler", "normal");
  const lost = putValues(prompt, recipe);
  if (!putTexts(prompt, recipe)) lost.push("the negative prompt");
  putLoras(prompt, recipe, !pack);
  if (recipe.vae)
    reroute(prompt, "vae", first(prompt, /^VAEDecode$/)?.vae, add(prompt, "VAELoader", { vae_name: recipe.vae }));
  if (!putSecondPass(prompt, recipe)) lost.push("the second pass");
  return { prompt, lost };
}

/** With no server to ask, on the plain graph. It is enough to search and compare by. */
export function sketchOf(parameters: Parameters): Prompt {
  const recipe = recipeOf(parameters);
  return graphOf({ ...recipe, model: recipe.model && absent(recipe.model), loras: recipe.loras.map(absent) }).prompt;
}
