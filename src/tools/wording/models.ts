// What a model file is, on one line.
import * as z from "zod";
import { formatBytes, listSome, quote } from "../../base/text.ts";
import type { ModelFacts } from "../../features/models/facts.ts";
import { familyCalled } from "../../features/models/families.ts";

/** Where a file of no known family is worth saying so. */
const FAMILY_FOLDERS = /^(checkpoints|diffusion_models|unet_gguf|loras|controlnet)$/;
/** The kind that goes without saying. */
const USUAL_KINDS =
  /^(checkpoints checkpoint|(diffusion_models|unet_gguf) diffusion_model|loras lora|controlnet controlnet|vae vae|(text_encoders|clip_gguf) text_encoder)$/;

export const modelData = z.looseObject({
  name: z.string(),
  kind: z.string().optional(),
  family: z.string().optional(),
  precision: z.string().optional(),
  bytes: z.number().optional(),
  triggers: z.array(z.string()).optional(),
  strength: z.number().optional(),
});

function describeFamily({ folder, family, variant, fits, base, isFamilyClaimed }: ModelFacts): string | false {
  // Trainers' codes for the family say nothing more; a hub's name for it, such as Pony, does.
  const isTelling = base && base !== family && !(familyCalled(base)?.name === family && /[_/]|^[a-z\d-]+$/.test(base));
  const madeOn = isTelling ? ` (${quote(base)})` : "";
  if (family)
    return [family, variant].filter(Boolean).join(" ") + madeOn + (isFamilyClaimed ? " by its own account" : "");
  if (fits?.length) return `for ${fits.join(" / ")}`;
  return FAMILY_FOLDERS.test(folder) && `family unknown${madeOn}`;
}

export function describeModelFile(model: ModelFacts): string {
  const { name, folder, kind, fault, precision, bytes, strength, triggers, tags, source } = model;
  const words = (label: string, list?: string[]): string | undefined =>
    list &&
    `${label} ${listSome(
      list.map((word) => quote(word, 120)),
      4,
    )}`;
  const facts = [
    kind && !USUAL_KINDS.test(`${folder} ${kind}`) && `a ${kind.replace("_", " ")}`,
    fault ? `unreadable: ${fault}` : describeFamily(model),
    precision,
    bytes !== undefined && formatBytes(bytes),
    strength && `strength ${strength}`,
    words("triggers", triggers) ?? words("trained on captions such as", tags),
    source && `from ${quote(source, 120)}`,
  ].filter(Boolean);
  return facts.length ? `${name}: ${facts.join(", ")}` : name;
}
