// Seeds. The server never changes one: in the editor, the browser does.
import type { ControlMode } from "../document.ts";
import type { Random } from "../draws.ts";
import { toInteger } from "./coerce.ts";
import { followBack, formulaBehind } from "./formulas.ts";
import type { Change } from "./plan.ts";
import type { Slot, Wiring } from "./wiring.ts";

export const SEED_INPUT = /(^|[._])seed(_num|_value)?$/;
/** The editor draws no higher, and some node packs accept no more. */
const HIGHEST_DRAWN = 2 ** 50;

/** Every seed that feeds an output, on either side of a switch. */
export function findSeeds(wiring: Wiring): Slot[] {
  return wiring
    .portsOf(Object.keys(wiring.compiled.prompt).filter((id) => wiring.feeding.has(id)))
    .filter((port) => SEED_INPUT.test(port.input) && /^(INT|$)/.test(wiring.type(port)))
    .map((use) => followBack(wiring, use, (origin) => formulaBehind(wiring, origin)?.variable));
}

/** rgthree's Seed node takes -1, -2 and -3 to mean "choose one", and would leave the choice unreported. */
export function asksForSeed(wiring: Wiring, { origin }: Slot, value: unknown): boolean {
  return wiring.node(origin.node).class_type === "Seed (rgthree)" && [-1, -2, -3].includes(Number(value));
}

/** The range that all of these inputs accept. */
function rangeOf(wiring: Wiring, slots: Slot[], ceiling: number): { lowest: number; highest: number } {
  const bounds = slots.flatMap(({ use, origin }) => [wiring.spec(use)?.[1], wiring.spec(origin)?.[1]]);
  return {
    lowest: bounds.reduce((low, options) => Math.max(low, Number(options?.min ?? 0)), 0),
    highest: bounds.reduce((high, options) => Math.min(high, Number(options?.max ?? high)), ceiling),
  };
}

/** A new seed that all of these inputs accept. */
export function drawSeed(wiring: Wiring, slots: Slot[], random: Random): number {
  const { lowest, highest } = rangeOf(wiring, slots, HIGHEST_DRAWN);
  return lowest + Math.floor(random(`seed of ${slots.map((slot) => wiring.widgetKey(slot))}`) * (highest - lowest));
}

/** The seeds that take effect, grouped by the widget that decides them. */
function seedWidgets(wiring: Wiring): [Slot, ...Slot[]][] {
  const slots = findSeeds(wiring).filter(({ use, origin }) => wiring.active.has(use.node) && wiring.source(origin));
  return [...Map.groupBy(slots, (slot) => wiring.widgetKey(slot)).values()] as [Slot, ...Slot[]][];
}

function seedAt(wiring: Wiring, { origin }: Slot): number | bigint | undefined {
  const digits = String(wiring.value(origin));
  return /^-?\d+$/.test(digits) ? toInteger(digits) : undefined;
}

export function seedsOf(wiring: Wiring): { target: string; value: number | bigint }[] {
  return seedWidgets(wiring).flatMap(([slot]) => {
    const value = seedAt(wiring, slot);
    return value === undefined ? [] : [{ target: wiring.keyFor(slot), value }];
  });
}

/** A new value for each seed widget that is set to randomize. */
export function freshSeeds(wiring: Wiring, random: Random): Change[] {
  return seedWidgets(wiring).flatMap((slots) => {
    const [slot] = slots;
    const wanted =
      wiring.source(slot.origin)?.control === "randomize" || asksForSeed(wiring, slot, wiring.value(slot.origin));
    return wanted ? [{ slot, value: drawSeed(wiring, slots, random) }] : [];
  });
}

/**
 * How far each seed on `increment` or `decrement` has got, by widget: the value in the workflow, and the one that was
 * last run. They are digits, because a seed can be too large for a JSON number.
 */
export type SeedCounters = Record<string, { saved: string; last: string }>;

const STEPS: Partial<Record<ControlMode, bigint>> = { increment: 1n, "increment-wrap": 1n, decrement: -1n };

/** The next value of each seed that counts. It starts at the saved value, and again whenever that is edited. */
export function countedSeeds(wiring: Wiring, counters: SeedCounters): (Change & { saved: string })[] {
  return seedWidgets(wiring).flatMap((slots) => {
    const [slot] = slots;
    const step = STEPS[wiring.source(slot.origin)?.control ?? "fixed"];
    const value = seedAt(wiring, slot);
    if (!step || value === undefined) return [];
    const saved = String(value);
    const counter = counters[wiring.widgetKey(slot)];
    if (counter?.saved !== saved) return [{ slot, value, saved }];
    const next = BigInt(counter.last) + step;
    const { lowest, highest } = rangeOf(wiring, slots, 2 ** 64);
    // As in the editor, it stays at the end of its range.
    return [{ slot, value: toInteger(next < lowest || next > highest ? counter.last : next), saved }];
  });
}
