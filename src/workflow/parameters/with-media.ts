// Plans the overrides together with their files: loaders that have to be added, uploads, and masks.
import type { Note, Problem } from "../problem.ts";
import type { Draft } from "./draft.ts";
import { normalise } from "./labels.ts";
import { type DrawMask, isMaskKey, placeMask, planMask } from "./mask.ts";
import { addPictureLoader, PICTURE_CLASSES } from "./more-pictures.ts";
import { failedUpload, type Outcome, planAndReshape, type Upload, uploadMedia } from "./overrides.ts";
import { MASK_LOADER, PICTURE_PARTS } from "./pictures.ts";
import { refusedOverride } from "./requests.ts";
import { roleNamed } from "./roles.ts";

export interface MediaOptions {
  upload?: Upload;
  drawMask?: DrawMask;
}

const roleOf = (key: string): string => roleNamed(normalise(key)) ?? "";

/** Loaders list every input file, so they are asked for only when a key may add one. */
export function loaderClassesFor(key: string): string[] {
  if (/(^|_)mask$/.test(normalise(key))) return [MASK_LOADER];
  return roleOf(key) in PICTURE_PARTS ? PICTURE_CLASSES : [];
}

export async function planWithMedia(
  draft: Draft,
  overrides: Record<string, unknown>,
  { upload, drawMask }: MediaOptions,
): Promise<Outcome> {
  const early: Problem[] = [];
  const rest = new Map(Object.entries(overrides));
  function attempt<T>(key: string, step: () => T | undefined): T[] {
    try {
      const result = step();
      return result ? [result] : [];
    } catch (error) {
      early.push(refusedOverride(key, error));
      rest.delete(key);
      return [];
    }
  }
  const keys = [...rest.keys()];
  const added = Object.entries(PICTURE_PARTS).flatMap(([role, part]): Note[] =>
    keys.filter((key) => roleOf(key) === role).flatMap((key) => attempt(key, () => addPictureLoader(draft, key, part))),
  );
  const maskKeys = drawMask ? keys.filter((key) => isMaskKey(draft.wiring, key)) : [];
  const masks = maskKeys.flatMap((key) =>
    attempt(key, () => ({ key, given: overrides[key], ...placeMask(draft, key) })),
  );
  for (const key of maskKeys) rest.delete(key);

  const { plans, notes, problems } = planAndReshape(draft, Object.fromEntries(rest));
  problems.unshift(...early);
  const asGiven = plans.flatMap(({ changes }) => changes.map((change) => ({ ...change })));
  if (upload && problems.length === 0) problems.push(...(await uploadMedia(draft.wiring, plans, upload)));
  for (const mask of problems.length === 0 ? masks : []) {
    await planMask(draft.wiring, mask, asGiven, drawMask as DrawMask).then(
      (plan) => plans.push(plan),
      (error: unknown) => problems.push(failedUpload(mask.key, error)),
    );
  }
  return { plans, notes: [...added, ...notes], problems };
}
