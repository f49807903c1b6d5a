// The order in which runs load each model once.
import type { Prepared } from "../../../workflow/parameters/index.ts";
import { isModelFile } from "../../../workflow/validate/values.ts";

/** By an input's name, from the quickest to load to the slowest. Other models come before all of these. */
const BY_LOAD_TIME = [/clip|encoder/, /ckpt|checkpoint|unet|diffusion/];

/** The models that a run's overrides chose, slowest to load first. Sorting runs by this text keeps each together. */
export function modelsOf({ applied }: Prepared): string {
  const rankOf = (key: string, [target = ""]: string[]): number =>
    BY_LOAD_TIME.findLastIndex((pattern) => pattern.test(`${key} ${target}`));
  return applied
    .filter(({ key, value }) => isModelFile(value) || key === "loras")
    .toSorted((a, b) => rankOf(b.key, b.targets) - rankOf(a.key, a.targets))
    .map(({ value }) => `${value}\n`)
    .join("");
}

/** The jobs' indexes in the order to send them. */
export function sendingOrder(jobs: Prepared[]): number[] {
  const models = jobs.map(modelsOf);
  return [...models.keys()].sort((a, b) => (models[a] as string).localeCompare(models[b] as string));
}
