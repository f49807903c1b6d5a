// From the caller's overrides to plans. Nothing is edited here, so that every fault can be reported at once.
import { type FailureCode, Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Note, Problem, ProblemCode } from "../problem.ts";
import { isLink } from "../prompt.ts";
import { nameNode } from "../validate/graph.ts";
import { isModelFile } from "../validate/values.ts";
import { coerce, isSame, toInteger, toText } from "./coerce.ts";
import type { Draft } from "./draft.ts";
import { choose, resolveKey } from "./keys.ts";
import { normalise } from "./labels.ts";
import { type Change, CONSTANTS, type Plan, type Splice } from "./plan.ts";
import { findRole, isSetting, mediaAt, roleNamed } from "./roles.ts";
import { asksForSeed, drawSeed, findSeeds } from "./seeds.ts";
import { planSize } from "./size.ts";
import { type SizeRequest, toPositive, toRatio } from "./size-request.ts";
import { baseSizes } from "./size-sources.ts";
import { keyOf, type Slot, type Wiring } from "./wiring.ts";

const SIZE_READERS: Record<string, (value: unknown) => number> = {
  width: (value) => toPositive(toInteger(value)),
  height: (value) => toPositive(toInteger(value)),
  aspect_ratio: toRatio,
  megapixels: toPositive,
};

function refuseComputed(wiring: Wiring, { origin }: Slot): never {
  const id = wiring.feeder(origin);
  if (!id) throw new Refusal("invalid_argument", "has no widget to set: the browser computes it.");
  const settings = wiring.portsOf([id]).filter((port) => isSetting(wiring, port));
  const fix = settings.length
    ? `Set ${listSome(settings.map(keyOf), 5)} instead.`
    : "Change that node's input instead.";
  throw new Refusal("invalid_argument", `is computed by node ${id} (${wiring.node(id).class_type}). ${fix}`);
}

/** A named parameter wins over whatever the workflow would compute for it. */
function fixComputed(wiring: Wiring, plan: Plan): Plan {
  const computed = plan.changes.filter(({ slot }) => !wiring.source(slot.origin));
  const splices = computed.map(({ slot, value }): Splice => {
    const output = wiring.value(slot.origin);
    const type = CONSTANTS[wiring.type(slot.use)];
    if (!isLink(output) || !type) refuseComputed(wiring, slot);
    const message = `${plan.key} replaces the value that node ${output[0]} (${wiring.node(output[0]).class_type}) computed.`;
    return { output, type, values: { value }, note: { code: "added_node", key: plan.key, class_type: type, message } };
  });
  return { ...plan, splices: [...(plan.splices ?? []), ...splices] };
}

function valuesFor({ wiring, random }: Draft, slots: Slot[], given: unknown): Change[] {
  const seeds = new Set(findSeeds(wiring).map((slot) => wiring.widgetKey(slot)));
  const asksForNew = /^random(ize)?$/i.test(String(given)) || slots.some((slot) => asksForSeed(wiring, slot, given));
  if (asksForNew && slots.every((slot) => seeds.has(wiring.widgetKey(slot)))) {
    const value = drawSeed(wiring, slots, random);
    return slots.map((slot) => ({ slot, value, drawn: true }));
  }
  // A media value is a path or a reference until it is uploaded, so it is never matched against the choices.
  return slots.map((slot) => ({
    slot,
    value: mediaAt(wiring, slot.use) ? toText(given) : coerce(wiring, slot, given),
  }));
}

function notesFor(wiring: Wiring, key: string, given: unknown, { slot, value }: Change): Note[] {
  if (isModelFile(value) && !isSame(value, given))
    return [
      { code: "renamed_file", key, value, message: `${key} ${quote(given)} is ${quote(value, 160)} on this server.` },
    ];
  if (typeof value !== "string" || !wiring.source(slot.origin) || !wiring.feeder(wiring.origin(slot.use))) return [];
  const builders = [...wiring.upstream([wiring.feeder(slot.use) ?? ""])];
  const writer = builders.find((id) => /^TextGenerate/.test(wiring.node(id).class_type));
  if (writer) {
    const message = `${nameNode(writer, wiring.node(writer))} rewrites ${key} before it is encoded.`;
    return [{ code: "rewritten_text", key, node: writer, message }];
  }
  const message = `${key} is combined with other text of the workflow's before it is encoded.`;
  return [{ code: "combined_text", key, message }];
}

/** People ask to add to a negative prompt, unaware that the workflow has one. */
function droppedTextNotes(wiring: Wiring, key: string, { slot, value }: Change): Note[] {
  const old = wiring.value(slot.origin);
  if (typeof old !== "string" || String(value).includes(old.trim())) return [];
  return [{ code: "replaced_text", key, value: old, message: `${key} replaced ${quote(old, 300)}.` }];
}

/** Where two samplers split the steps between them, changing `steps` does not move the first one's `end_at_step`. */
function handOverNotes(wiring: Wiring, { slot, value }: Change): Note[] {
  const end = { node: slot.use.node, input: "end_at_step" };
  const at = Number(wiring.value(wiring.origin(end)));
  const [before, after] = [Number(wiring.value(slot.origin)), Number(value)];
  if (slot.use.input !== "steps" || before === after || !(at < Math.max(before, after))) return [];
  const message = `Node ${end.node} still stops at step ${at} (of ${before} before). Set ${keyOf(end)} to move that.`;
  return [{ code: "unmoved_end_step", ...end, value: at, message }];
}

/** A video that is set in frames can still be asked for in seconds. */
function planSeconds(wiring: Wiring, key: string, given: unknown): Plan | undefined {
  const lengths = findRole(wiring, "length");
  const rate = findRole(wiring, "fps").at(-1)?.[0];
  const fps = rate && Number(wiring.value(rate.origin));
  if (findRole(wiring, "duration").length || lengths.length === 0 || !fps) return undefined;
  const slots = choose(wiring, lengths, "length");
  const step = Math.max(...slots.map(({ use }) => wiring.spec(use)?.[1]?.step ?? 1));
  // Video models take lengths such as 4n + 1: a multiple of the input's step, plus the first frame.
  const value = Math.round((toPositive(given) * fps) / step) * step + (step > 1 ? 1 : 0);
  const notes: Note[] = [
    { code: "computed_length", key, value, message: `${given} s at ${fps} fps is ${value} frames.` },
  ];
  return fixComputed(wiring, { key, changes: slots.map((slot) => ({ slot, value })), notes });
}

function planKey(draft: Draft, key: string, given: unknown): Plan {
  const { wiring } = draft;
  const inFrames = roleNamed(normalise(key)) === "duration" && planSeconds(wiring, key, given);
  if (inFrames) return inFrames;
  const { slots, role } = resolveKey(wiring, key, (path) => draft.widgetNames(path));
  const computed = slots.find((slot) => !wiring.source(slot.origin));
  if (computed && !role) refuseComputed(wiring, computed);
  const changes = valuesFor(draft, slots, given);
  return fixComputed(wiring, {
    key,
    changes,
    notes: changes.flatMap((change) => [
      ...notesFor(wiring, key, given, change),
      ...handOverNotes(wiring, change),
      ...(role === "negative_prompt" ? droppedTextNotes(wiring, key, change) : []),
    ]),
  });
}

export function overrideProblem(code: ProblemCode, key: string, fault: string): Problem {
  return { code, key, message: `Override ${quote(key, 60)} ${fault}` };
}

const PROBLEM_BY_REFUSAL: Partial<Record<FailureCode, ProblemCode>> = {
  not_found: "unknown_override",
  ambiguous: "ambiguous_override",
};

/** The problem that a refusal makes of an override. Any other error goes on. */
export function refusedOverride(key: string, error: unknown): Problem {
  if (!(error instanceof Refusal)) throw error;
  return overrideProblem(PROBLEM_BY_REFUSAL[error.code] ?? "invalid_override", key, error.message);
}

export function planOverrides(
  draft: Draft,
  overrides: Record<string, unknown>,
): { plans: Plan[]; problems: Problem[] } {
  const { wiring } = draft;
  const problems: Problem[] = [];
  function attempt<T>(key: string, step: () => T, otherwise: T): T {
    try {
      return step();
    } catch (error) {
      problems.push(refusedOverride(key, error));
      return otherwise;
    }
  }

  const entries = Object.entries(overrides);
  const { sizes = [], others = [] } = Object.groupBy(entries, ([key]) =>
    Object.hasOwn(SIZE_READERS, normalise(key)) ? "sizes" : "others",
  );
  const planSizes = (): Plan[] | undefined => {
    if (baseSizes(wiring).length === 0 && sizes.every(([key]) => findRole(wiring, normalise(key)).length))
      return undefined;
    const read = sizes.map(([key, value]) => [normalise(key), SIZE_READERS[normalise(key)]?.(value)]);
    return planSize(wiring, Object.fromEntries(read) as SizeRequest)?.map((plan) => fixComputed(wiring, plan));
  };
  const sized = sizes.length ? attempt(sizes.map(([key]) => key).join(", "), planSizes, []) : [];
  const plans = (sized ? others : entries).flatMap(([key, value]) =>
    attempt(key, () => [planKey(draft, key, value)], []),
  );
  return { plans: [...plans, ...(sized ?? [])], problems };
}
