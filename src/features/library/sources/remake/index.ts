// A picture from A1111, Forge or Civitai, as a workflow around the models that it names.
import { Refusal } from "../../../../base/errors.ts";
import { listSome, quote } from "../../../../base/text.ts";
import type { Parameters } from "../../../../media/parameters.ts";
import type { Context } from "../../../../services/context.ts";
import type { Opened } from "../../../../services/opened.ts";
import { loraFile, stemOf } from "../../../../workflow/parameters/loras/request.ts";
import type { Prompt } from "../../../../workflow/prompt.ts";
import { declaredInputs, optionsOf } from "../../../../workflow/validate/declared.ts";
import { isModelFile } from "../../../../workflow/validate/values.ts";
import { BASE_FOLDERS, describeFolders } from "../../../models/bases.ts";
import type { ModelFacts } from "../../../models/facts.ts";
import { familyInName } from "../../../models/names.ts";
import { packsFor } from "../family-packs.ts";
import { refitPack } from "../refit.ts";
import { findInstalled, withLinks } from "./files.ts";
import { absent, graphOf, type Resolved } from "./graph.ts";
import { type Named, type Recipe, recipeOf } from "./recipe.ts";

const BUILT_IN_UPSCALER = /^(latent|lanczos|nearest|none)/i;
/** A1111's names for the upscale models that it comes with. */
const UPSCALER_FILES = new Map([
  ["R-ESRGAN 4x+", "RealESRGAN_x4plus"],
  ["R-ESRGAN 4x+ Anime6B", "RealESRGAN_x4plus_anime_6B"],
]);

function presumed(named: Named, { guidance }: Recipe): ModelFacts {
  const { name } = absent(named);
  const family = familyInName(name)?.name ?? (guidance === undefined ? undefined : "Flux.1");
  const model = { folder: "diffusion_models", name, family, variant: family === "Flux.1" ? "dev" : undefined };
  return packRowOf(model) ? model : { folder: "checkpoints", name };
}

const packRowOf = (model: ModelFacts) => packsFor(model).find(({ task }) => task === "text-to-image");

/** Undefined for a checkpoint that the plain graph runs. */
async function packFor(model: ModelFacts, bases: ModelFacts[], context: Context): Promise<Prompt | undefined> {
  const [row, { family }] = [packRowOf(model), model];
  if (row && family) return refitPack(row, { ...model, family }, bases, context);
  if (model.folder === "checkpoints") return undefined;
  throw new Refusal(
    "unsupported",
    `No bundled workflow makes a picture with ${quote(model.name)} (${family ?? "family unknown"}).`,
  );
}

/** Takes out the samplers and schedules that the server lacks, and names them. */
async function dropUnknownSamplers({ sampling, second }: Recipe, { comfy }: Context): Promise<string[]> {
  const definition = (await comfy.catalogue.of(["KSampler"])).get("KSampler");
  const unknown: string[] = [];
  for (const pass of second ? [sampling, second.sampling] : [sampling]) {
    for (const input of ["sampler_name", "scheduler"] as const) {
      const spec = definition && declaredInputs(definition, {}).get(input)?.spec;
      if (!pass[input] || (spec && optionsOf(spec)?.includes(pass[input]))) continue;
      unknown.push(`${input} ${quote(pass[input], 40)}`);
      pass[input] = undefined;
    }
  }
  return unknown;
}

/** A pack brings its own VAE and encoders. An upscaler that is not installed gives way to Lanczos. */
async function findParts({ parts, second }: Recipe, pack: Prompt | undefined, { comfy }: Context) {
  const named = async (folder: string, names: string[]): Promise<(string | undefined)[]> => {
    const files = (names.length && (await comfy.files.models(folder))) || [];
    return names.map((name) => loraFile(name, files) ?? loraFile(stemOf(name), files));
  };
  const upscalers = second && !BUILT_IN_UPSCALER.test(second.upscaler) ? [second.upscaler] : [];
  const [vaes, [upscaleModel]] = await Promise.all([
    named("vae", pack ? [] : parts),
    named(
      "upscale_models",
      upscalers.map((name) => UPSCALER_FILES.get(name) ?? name),
    ),
  ]);
  const inPack = Object.values(pack ?? {}).flatMap(({ inputs }) => Object.values(inputs).filter(isModelFile));
  const lost = [
    ...parts
      .filter((part, at) => !vaes[at] && !loraFile(part, inPack))
      .map((part) => `${quote(part)} (the ${pack ? "pack" : "checkpoint"}'s own is used)`),
    ...(upscaleModel ? [] : upscalers.map((name) => `the upscaler ${quote(name)} (not installed, so Lanczos)`)),
  ];
  return { vae: vaes.find(Boolean), upscaleModel, lost };
}

export async function openRemake(ref: string, parameters: Parameters, context: Context): Promise<Opened> {
  const recipe = recipeOf(parameters);
  const [bases, installedLoras, unknown] = await Promise.all([
    describeFolders(BASE_FOLDERS, context),
    describeFolders(recipe.loras.length ? ["loras"] : [], context),
    dropUnknownSamplers(recipe, context),
  ]);
  const installed = recipe.model && findInstalled(recipe.model, bases);
  const model = installed ?? (recipe.model && presumed(recipe.model, recipe));
  const pack = model && (await packFor(model, bases, context));
  const loras = recipe.loras.map((lora) => {
    const name = findInstalled(lora, installedLoras)?.name;
    return name ? { ...lora, name, versionId: undefined } : absent(lora);
  });
  const parts = await findParts(recipe, pack, context);
  const resolved: Resolved = { ...recipe, ...parts, model, loras };
  const graph = graphOf(resolved, pack);

  const wanted = [
    ...(model && !installed ? [{ ...model, versionId: recipe.model?.versionId }] : []),
    ...loras.map((lora) => ({ ...lora, folder: "loras" })),
  ];
  const lost = [...unknown, ...graph.lost, ...parts.lost, ...recipe.lost];
  const messages = [
    "Rebuilt from A1111-style parameters. The pixels will differ: ComfyUI draws noise and weighs words in its own way.",
    lost.length && `Not carried over: ${listSome(lost, 12)}.`,
    !model && "It does not name its model: give a checkpoint.",
  ];
  return {
    ref,
    file: await withLinks(graph.prompt, wanted, context),
    keepsSeeds: true,
    notes: messages.flatMap((message) => (message ? { code: "remade" as const, message } : [])),
  };
}
