// Seeds. The server never changes one: in the editor, the browser does.
import { toInteger } from "./coerce.ts";
import { followBack, formulaBehind } from "./formulas.ts";
import type { Change } from "./plan.ts";
import type { Slot, Wiring } from "./wiring.ts";

const SEED_INPUT = /(^|[._])seed(_num|_value)?$/;
/** The editor draws no higher, and some packs accept no more. */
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

/** A new seed that all of these inputs accept. */
export function drawSeed(wiring: Wiring, slots: Slot[], random: () => number): number {
  const bounds = slots.flatMap(({ use, origin }) => [wiring.spec(use)?.[1], wiring.spec(origin)?.[1]]);
  const lowest = bounds.reduce((low, options) => Math.max(low, Number(options?.min ?? 0)), 0);
  const highest = bounds.reduce((high, options) => Math.min(high, Number(options?.max ?? high)), HIGHEST_DRAWN);
  return lowest + Math.floor(random() * (highest - lowest));
}

/** The seeds that take effect, grouped by the widget that decides them. */
function seedWidgets(wiring: Wiring): [Slot, ...Slot[]][] {
  const slots = findSeeds(wiring).filter(({ use, origin }) => wiring.active.has(use.node) && wiring.source(origin));
  return [...Map.groupBy(slots, (slot) => wiring.knob(slot)).values()] as [Slot, ...Slot[]][];
}

export function seedsOf(wiring: Wiring): { target: string; value: number | bigint }[] {
  return seedWidgets(wiring).flatMap(([slot]) => {
    const saved = wiring.value(slot.origin);
    const value = /^-?\d+$/.test(String(saved)) ? toInteger(String(saved)) : undefined;
    return value === undefined ? [] : [{ target: wiring.keyFor(slot), value }];
  });
}

/** A new value for each seed widget that is set to randomize. */
export function freshSeeds(wiring: Wiring, random: () => number): Change[] {
  return seedWidgets(wiring).flatMap((slots) => {
    const [slot] = slots;
    const wanted =
      wiring.source(slot.origin)?.control === "randomize" || asksForSeed(wiring, slot, wiring.value(slot.origin));
    return wanted ? [{ slot, value: drawSeed(wiring, slots, random) }] : [];
  });
}
