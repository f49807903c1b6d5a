// From a saved workflow and a caller's overrides to the exact prompt to submit.
import { quote } from "../../base/text.ts";
import type { Catalogue } from "../catalogue.ts";
import type { CompileOptions } from "../compile/index.ts";
import type { Document } from "../document.ts";
import { switchGroups } from "../groups/override.ts";
import type { Note, Problem } from "../problem.ts";
import type { Prompt } from "../prompt.ts";
import { pinChoices } from "./choices.ts";
import { diagnose } from "./diagnose.ts";
import { Draft } from "./draft.ts";
import { addLoras, LORA_CLASSES, type LoraFits } from "./loras/add.ts";
import { LORAS_KEY } from "./loras/request.ts";
import { hasLoraTag, savedTagNotes, takeTags } from "./loras/tags.ts";
import { type Outcome, readBack, write, writePlan } from "./overrides.ts";
import { type Pairing, pairingsOf } from "./pairings.ts";
import { ADDED_CLASSES, type Change } from "./plan.ts";
import { countedSeeds, freshSeeds, type SeedCounters, seedsOf } from "./seeds.ts";
import { respellings } from "./spelling.ts";
import { keyOf } from "./wiring.ts";
import { loaderClassesFor, type MediaOptions, planWithMedia } from "./with-media.ts";

export { derivedKeys, listParameters, type Parameter } from "./list.ts";
export type { SeedCounters };

export interface OverrideOptions extends CompileOptions, MediaOptions {
  overrides: Record<string, unknown>;
  /** Chooses the model for a LoRA in a workflow that has several. */
  loraFits?: LoraFits;
}

export interface PrepareOptions extends OverrideOptions {
  /** With `fresh`, each widget that is set to randomize gets a new seed, and each that counts takes a step. */
  seeds: "fresh" | "keep";
  /** The `counters` of this workflow's last run. */
  counters?: SeedCounters;
}

export interface Prepared {
  /** An edited copy that holds the values in `prompt`. */
  document: Document;
  prompt: Prompt;
  /** Each target, here and in `seeds`, is a valid override key. */
  applied: { key: string; value: unknown; targets: string[] }[];
  seeds: { target: string; value: number | bigint }[];
  /** To keep with the run, and to pass to `prepare` for the next run of the same workflow. */
  counters: SeedCounters;
  notes: Note[];
  /** Any problem means that nothing should be submitted or saved. */
  problems: Problem[];
  missingTypes: string[];
  /** For a run: the parts that it uses with each model. */
  pairings?: Pairing[];
}

/** `unplanned` are the overrides that set no widget of the workflow's own: groups and LoRAs. */
type Edited = Outcome & { unplanned: Prepared["applied"] };

/** The classes that these sets of overrides may add, which the catalogue should hold too. */
export function addedClasses(...sets: Record<string, unknown>[]): string[] {
  const entries = sets.flatMap(Object.entries);
  // These list every LoRA, which can be thousands, so they are asked for only when needed.
  const addsLoras = entries.some(([key, value]) => key === LORAS_KEY || hasLoraTag(value));
  const loaders = new Set(entries.flatMap(([key]) => loaderClassesFor(key)));
  return entries.length ? [...ADDED_CLASSES, ...loaders, ...(addsLoras ? LORA_CLASSES : [])] : [];
}

async function edit(
  draft: Draft,
  { overrides: given, loraFits, ...media }: OverrideOptions,
  automatic: () => Change[],
  running: boolean,
): Promise<Edited> {
  const groups = switchGroups(draft.view, given);
  // Without its groups, the other keys could mean other nodes.
  if (groups.problems.length) return { plans: [], notes: [], problems: groups.problems, unplanned: [] };
  const { [LORAS_KEY]: loras, ...overrides } = groups.rest;
  const { plans, notes, problems } = await planWithMedia(draft, overrides, media);
  const { wiring } = draft;
  const changes = plans.flatMap((plan) => plan.changes);
  const asked = new Set(changes.map(({ slot }) => wiring.widgetKey(slot)));
  const others = automatic().filter(({ slot }) => !asked.has(wiring.widgetKey(slot)));
  for (const plan of plans) writePlan(draft, wiring, plan, running);
  const tags = takeTags(draft, wiring, plans);
  write(draft, wiring, others);
  for (const { slot, value } of others.filter((change) => typeof change.value === "string")) {
    const message = `${quote(wiring.value(slot.origin), 160)} is ${quote(value, 160)} on this server.`;
    notes.push({ code: "renamed_file", ...slot.origin, value, message });
  }
  if (running) pinChoices(draft);
  if (problems.length === 0) problems.push(...readBack(draft.wiring, plans, running));
  // Last, so that the other keys mean the workflow's own loaders.
  const added = await addLoras(draft, { ...tags, ...(loras != null && { [LORAS_KEY]: loras }) }, loraFits);
  return {
    plans,
    notes: [...groups.notes, ...notes],
    problems: [...problems, ...added.problems],
    unplanned: [...groups.applied, ...added.applied],
  };
}

/** One override can set several widgets, and so make the same remark about each. */
function distinct(notes: Note[]): Note[] {
  return [...new Map(notes.map((note) => [note.message, note])).values()];
}

function describe(
  { view: { document }, wiring }: Draft,
  { plans, notes, problems, unplanned }: Edited,
  counters: SeedCounters = {},
): Prepared {
  const applied = plans.flatMap(({ key, changes }) => {
    const [first] = changes;
    const targets = changes.filter(({ value }) => value === first?.value).map(({ slot }) => wiring.keyFor(slot));
    return first ? [{ key, value: first.value, targets: [...new Set(targets)] }] : [];
  });
  const { prompt, missingTypes } = wiring.compiled;
  return {
    document,
    prompt,
    applied: [...applied, ...unplanned],
    seeds: seedsOf(wiring),
    counters,
    notes: distinct(notes),
    problems,
    missingTypes,
  };
}

/** For saving. Seeds and `{a|b}` choices stay as they are, and the only problems are those of the overrides. */
export async function applyOverrides(
  document: Document,
  catalogue: Catalogue,
  options: OverrideOptions,
): Promise<Prepared> {
  const draft = new Draft(document, catalogue, options);
  const outcome = await edit(draft, options, () => [], false);
  const { problems } = diagnose(draft.wiring, outcome.plans);
  const set = new Set(
    outcome.plans.flatMap(({ changes }) => changes.flatMap(({ slot }) => [keyOf(slot.use), keyOf(slot.origin)])),
  );
  outcome.problems.push(...problems.filter(({ node, input }) => set.has(`${node}.${input}`)));
  return describe(draft, outcome);
}

/** For running. The catalogue should hold `addedClasses` too. */
export async function prepare(document: Document, catalogue: Catalogue, options: PrepareOptions): Promise<Prepared> {
  const draft = new Draft(document, catalogue, options);
  const counters = { ...options.counters };
  let counted: ReturnType<typeof countedSeeds> = [];
  const automatic = (): Change[] => {
    const { wiring } = draft;
    if (options.seeds === "keep") return respellings(wiring);
    counted = countedSeeds(wiring, counters);
    return [...respellings(wiring), ...freshSeeds(wiring, draft.random), ...counted];
  };
  const outcome = await edit(draft, options, automatic, true);
  for (const { slot, saved, value } of counted) {
    // An override fixes its seed for this run, and leaves the count where it was.
    if (draft.wiring.source(slot.origin)?.control === "fixed") continue;
    counters[draft.wiring.widgetKey(slot)] = { saved, last: String(value) };
  }
  const { problems, warnings } = diagnose(draft.wiring, outcome.plans);
  outcome.problems.push(...problems);
  outcome.notes.push(...warnings, ...savedTagNotes(draft.wiring));
  return { ...describe(draft, outcome, counters), pairings: pairingsOf(draft.wiring) };
}
