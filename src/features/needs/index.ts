// A quick look at what a workflow lacks, for tools that describe it.

import { deadline, within } from "../../base/async.ts";
import { readPack } from "../../bundled/index.ts";
import { totalBytesOf } from "../../bundled/manifest.ts";
import { galleryEntry, modelBytesOf } from "../../services/comfy/templates.ts";
import type { Context } from "../../services/context.ts";
import { findRemote } from "../../services/hubs/remote.ts";
import type { Loaded } from "../library/load.ts";
import { findNeeds, missingModels, type Needs } from "./find.ts";
import type { Reach } from "./node-packs.ts";

/** How long a description waits for the internet. */
const LOOKUP_TIMEOUT_MS = 2500;
const MAX_SIZE_LOOKUPS = 24;

/** By link. Published files do not change size. */
const knownSizes = new Map<string, number | undefined>();

async function addSizes(needs: Needs, context: Context): Promise<void> {
  const lookups = missingModels(needs)
    .slice(0, MAX_SIZE_LOOKUPS)
    .map(async (model) => {
      const { url, name } = model;
      if (!url) return;
      if (!knownSizes.has(url)) knownSizes.set(url, (await findRemote({ url, filename: name }, context)).size);
      model.size = knownSizes.get(url) ?? model.size;
    });
  // A DNS lookup ignores the signal, so it is not waited for.
  await within(LOOKUP_TIMEOUT_MS, Promise.allSettled(lookups));
}

/** Of all of a template's or a bundled pack's models together. */
async function publishedSize(ref: string | undefined, { comfy }: Context): Promise<number | undefined> {
  if (ref?.startsWith("pack:")) return totalBytesOf((await readPack(ref)).manifest);
  const template = await galleryEntry(ref, comfy.http);
  return template && modelBytesOf(template);
}

/** Needs with the sizes that can be learnt in a moment. Without the internet, what the file and the server know. */
export async function findNeedsQuickly(loaded: Loaded, context: Context, reach: Reach, ref?: string): Promise<Needs> {
  const withDeadline = (): Context => ({
    ...context,
    signal: deadline(LOOKUP_TIMEOUT_MS, context.signal),
  });
  const first = withDeadline();
  const needs = await findNeeds(loaded, first, reach);
  // If the Registry has just failed to answer in time, no hub will.
  if (reach === "internet" && !first.signal.aborted) await addSizes(needs, withDeadline());
  const isUnsized = missingModels(needs).some(({ size }) => !size);
  return isUnsized ? { ...needs, publishedBytes: await publishedSize(ref, context) } : needs;
}
