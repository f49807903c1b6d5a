// What a picture's parameters ask for, in ComfyUI's terms. It needs no server.
import { Refusal } from "../../../../base/errors.ts";
import { isObject, parseJson } from "../../../../base/json.ts";
import { quote } from "../../../../base/text.ts";
import type { Parameters } from "../../../../media/parameters.ts";
import { MOST_LORAS } from "../../../../workflow/parameters/loras/request.ts";
import { readPromptText } from "./prompt-text.ts";
import { type SamplerChoice, samplerOf } from "./samplers.ts";

/** A model file as the picture names it. Civitai gives a title and the id of a version, and no file name. */
export interface Named {
  name: string;
  versionId?: number;
  strength?: number;
  clipStrength?: number;
}

/** By the names of KSampler's inputs. */
export interface Sampling extends SamplerChoice {
  seed?: number | bigint;
  steps?: number;
  cfg?: number;
  denoise?: number;
}

export interface SecondPass {
  width: number;
  height: number;
  /** Set where the size was given as a multiple of the first, so that it follows an override of that. */
  factor?: number;
  /** `Latent…`, `Lanczos`, `Nearest`, `None`, or an upscale model. */
  upscaler: string;
  sampling: Sampling;
}

export interface Recipe {
  positive: string;
  negative: string;
  model?: Named;
  loras: Named[];
  /** VAEs and text encoders. */
  parts: string[];
  sampling: Sampling;
  guidance?: number;
  size?: { width: number; height: number };
  clipSkip?: number;
  second?: SecondPass;
  /** What has no counterpart, in words. */
  lost: string[];
}

/** Settings that only record something, or that change the noise, which differs anyway. */
const IDLE =
  /hash|^(Version|User|App|Created Date|Civitai metadata|RNG|ENSD|Emphasis|Diffusion in Low Bits|Batch (size|pos)|(Negative )?Template|Hires Module \d+|Hires Distilled CFG Scale)$/i;

/** Each setting is taken once, so what is left at the end was not carried over. */
class Settings {
  readonly left: Map<string, string>;

  constructor(all: Map<string, string>) {
    this.left = new Map(
      [...all].filter(([name, value]) => value && !(name.startsWith("Hires") && /^Use same/.test(value))),
    );
  }

  /** One that has not this shape is left. */
  text(name: string, shape = /./): string | undefined {
    const value = this.left.get(name);
    if (value === undefined || !shape.test(value)) return undefined;
    this.left.delete(name);
    return value;
  }

  number(name: string): number | undefined {
    const value = this.text(name, /^\d{1,9}(\.\d+)?$/);
    return value === undefined ? undefined : Number(value);
  }

  size(name: string): Recipe["size"] {
    const [width, height] =
      this.text(name, /^\d{1,5} ?[x×] ?\d{1,5}$/)
        ?.split(/[x×]/)
        .map(Number) ?? [];
    return width === undefined || height === undefined ? undefined : { width, height };
  }

  /** An extension writes many settings, all under its own name. */
  lost(): string[] {
    const left = [...this.left].filter(([name]) => !IDLE.test(name));
    return Array.from(
      Map.groupBy(left, ([name]) => name.split(/[ _]/)[0] ?? ""),
      ([word, [first, ...others]]) => quote(others.length ? `${word}…` : first?.join(": "), 40),
    );
  }
}

const latentSide = (pixels: number): number => Math.floor(pixels / 8) * 8;

function secondPassOf(settings: Settings, size: Recipe["size"]): SecondPass | undefined {
  if (!size) return undefined;
  const [resize, factor] = [settings.size("Hires resize"), settings.number("Hires upscale")];
  // A side of 0 in the new size keeps the picture's shape.
  const scale = (resize && (resize.width / size.width || resize.height / size.height)) || factor;
  if (!scale) return undefined;
  return {
    width: latentSide(resize?.width || size.width * scale),
    height: latentSide(resize?.height || size.height * scale),
    factor: resize?.width || resize?.height ? undefined : factor,
    upscaler: settings.text("Hires upscaler") ?? "Latent",
    sampling: {
      steps: settings.number("Hires steps") || undefined,
      cfg: settings.number("Hires CFG Scale"),
      denoise: settings.number("Denoising strength") ?? 0.7,
      ...samplerOf(settings.text("Hires sampler"), settings.text("Hires schedule type")),
    },
  };
}

function resourcesIn(json = "[]"): (Named & { type: string })[] | undefined {
  try {
    return (parseJson(json) as unknown[]).filter(isObject).map((each) => {
      const [, type, version] = /:(\w+):civitai:\d+@(\d+)/.exec(String(each.air)) ?? [];
      const versionId = Number(each.modelVersionId ?? version) || undefined;
      const title = [each.modelName ?? `civitai ${versionId}`, each.modelVersionName ?? each.versionName].join(" ");
      return {
        type: String(each.type ?? type).toLowerCase(),
        // It becomes a file's name if it is downloaded.
        name:
          title
            .slice(0, 100)
            .match(/[\p{L}\p{N}]+/gu)
            ?.join("_") ?? `civitai_${versionId}`,
        versionId,
        strength: typeof each.weight === "number" ? each.weight : undefined,
      };
    });
  } catch {
    return undefined;
  }
}

export function recipeOf(parameters: Parameters): Recipe {
  const settings = new Settings(parameters.settings);
  const embeddings = (settings.text("TI hashes") ?? settings.text("TI"))
    ?.split(",")
    .map((each) => each.replace(/:.*/s, "").trim());
  const positive = readPromptText(parameters.positive, embeddings ?? []);
  const negative = readPromptText(parameters.negative, embeddings ?? []);
  const resources = resourcesIn(settings.left.get("Civitai resources"));
  if (resources) settings.text("Civitai resources");
  const {
    model: [listed] = [],
    lora = [],
    other = [],
  } = Object.groupBy(resources ?? [], ({ type }) =>
    /^(checkpoint|diffusionmodel|unet)$/.test(type)
      ? "model"
      : /^(lora|locon|lycoris|dora)$/.test(type)
        ? "lora"
        : "other",
  );
  const [name, seed, size] = [settings.text("Model"), settings.text("Seed", /^\d{1,20}$/), settings.size("Size")];
  const partNames = [...settings.left.keys()].filter((key) => /^(VAE|Module \d+)$/.test(key));
  const recipe = {
    positive: positive.text,
    negative: negative.text,
    model: name ? { ...listed, name } : listed,
    // A picture with both lists the same LoRAs twice.
    loras: positive.loras.length ? positive.loras : lora,
    parts: partNames.flatMap((key) => settings.text(key) ?? []).filter((part) => !/^(Automatic|None)$/.test(part)),
    sampling: {
      seed: seed ? (parseJson(BigInt(seed).toString()) as number | bigint) : undefined,
      steps: settings.number("Steps"),
      cfg: settings.number("CFG scale"),
      ...samplerOf(settings.text("Sampler"), settings.text("Schedule type")),
    },
    guidance: settings.number("Distilled CFG Scale"),
    size,
    clipSkip: settings.number("Clip skip"),
    second: secondPassOf(settings, size),
  };
  if (recipe.loras.length > MOST_LORAS)
    throw new Refusal("limit_exceeded", `The picture names more than ${MOST_LORAS} LoRAs.`);
  const lost = [
    ...(settings.number("Denoising strength") === undefined ? [] : ["the picture that it started from"]),
    ...positive.lost,
    ...negative.lost,
    ...negative.loras.map((each) => `the LoRA ${quote(each.name)} in the negative prompt`),
    ...other.map((each) => quote(`${each.type} ${each.name}`)),
    ...settings.lost(),
  ];
  return { ...recipe, lost: [...new Set(lost)] };
}
