// Whether a LoRA, ControlNet, VAE or text encoder goes with a family.
import type { ModelFacts } from "./facts.ts";
import { type FamilyName, familyOf } from "./families.ts";

/** `no` is proven by shapes. `claimed` and `unlikely` rest on metadata or on habit, and never refuse a run. */
export type Fit = "yes" | "claimed" | "unknown" | "unlikely" | "no";

const widthOf = (encoder: string): string | undefined => encoder.split("-")[1];

export function fitOf(part: ModelFacts, name: FamilyName): Fit {
  if (part.fits?.includes(name)) return "yes";
  const family = familyOf(name);
  // A VAE or an encoder of the right size runs, whatever it was trained for.
  if (part.latentChannels) return part.latentChannels === family.latentChannels ? "unlikely" : "no";
  if (part.encoder) {
    if (family.encoders.length === 0) return "unknown";
    return family.encoders.map(widthOf).includes(widthOf(part.encoder)) ? "unlikely" : "no";
  }
  if (part.fits) return part.fitsInPart?.includes(name) ? "unlikely" : "no";
  if (!part.family) return "unknown";
  return part.family === name ? "claimed" : "unlikely";
}
