// Carries plans out on a draft, and reads the result back.

import { messageOf, Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { expandChoices } from "../compile/text.ts";
import { DYNAMIC_COMBO } from "../nodes/declared.ts";
import type { Note, Problem } from "../problem.ts";
import { type MediaKind, unwrap } from "../validate/values.ts";
import { keepingChoices, literally } from "./choices.ts";
import { isSame } from "./coerce.ts";
import type { Draft } from "./draft.ts";
import { joinRowChanges } from "./lora-rows.ts";
import type { Change, Plan } from "./plan.ts";
import { switchOf } from "./relays.ts";
import { overrideProblem, planOverrides } from "./requests.ts";
import { mediaAt } from "./roles.ts";
import { matchChoice } from "./spelling.ts";
import { keyOf, type Wiring } from "./wiring.ts";

/** Gives the server's name for a file that an override names, after uploading it if need be. */
export type Upload = (value: string, kind: MediaKind) => Promise<string>;

export interface Outcome {
  plans: Plan[];
  notes: Note[];
  problems: Problem[];
}

/** Enough for nested dynamic combos. It also stops two overrides from flipping one switch back and forth for ever. */
const MAX_ROUNDS = 8;

export function write(draft: Draft, wiring: Wiring, changes: Change[]): void {
  for (const { slot, value } of changes) {
    const source = wiring.source(slot.origin);
    if (source) draft.set(source, value);
  }
}

/** Changes that flip a switch or pick a dynamic combo's branch, and so alter what the other keys mean. */
function branchChanges(wiring: Wiring, changes: Change[]): Change[] {
  const selectors = wiring.ports.filter(({ node, input }) => switchOf(wiring.node(node))?.selector === input);
  const widgets = new Set(selectors.map((port) => wiring.widgetKey(wiring.slot(port))));
  return changes.filter(({ slot, value }) => {
    const spec = wiring.spec(slot.use);
    const steers = widgets.has(wiring.widgetKey(slot)) || spec?.[0] === DYNAMIC_COMBO || spec?.[1]?.formats;
    return steers && wiring.source(slot.origin) && !isSame(wiring.value(slot.origin), value);
  });
}

function conflicts(wiring: Wiring, plans: Plan[]): Problem[] {
  const all = plans.flatMap(({ key, changes }) => changes.map((change) => ({ key, ...change })));
  return [...Map.groupBy(all, ({ slot }) => wiring.widgetKey(slot)).values()].flatMap(([first, ...rest]) => {
    const other = rest.find(({ value }) => !isSame(value, first?.value));
    if (!first || !other) return [];
    const fault = `and ${quote(other.key)} give different values to the same widget, ${keyOf(first.slot.origin)}. Keep one.`;
    return [overrideProblem("conflicting_overrides", first.key, fault)];
  });
}

/** Plans the overrides, first making the edits that change the graph's shape, until each has a widget to set. */
export function planAndReshape(draft: Draft, overrides: Record<string, unknown>): Outcome {
  const added: Note[] = [];
  for (let round = 1; ; round++) {
    const { wiring } = draft;
    const { plans, problems } = planOverrides(draft, overrides);
    const turns = branchChanges(
      wiring,
      plans.flatMap((plan) => plan.changes),
    );
    const splicing = plans.find((plan) => plan.splices?.length);
    const addition = splicing?.splices?.[0];
    if (turns.length && round < MAX_ROUNDS) write(draft, wiring, turns);
    else if (splicing && addition && added.length < wiring.feeding.size && round < 10 * MAX_ROUNDS) {
      try {
        draft.splice(addition);
        if (addition.note) added.push(addition.note);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        problems.push(overrideProblem("invalid_override", splicing.key, error.message));
        return { plans: plans.filter((plan) => !plan.splices?.length), notes: [], problems };
      }
    } else {
      joinRowChanges(
        wiring,
        plans.flatMap((plan) => plan.changes),
        matchChoice,
      );
      const notes = [...added, ...plans.flatMap((plan) => plan.notes ?? [])];
      return { plans, notes, problems: [...problems, ...conflicts(wiring, plans)] };
    }
  }
}

export function failedUpload(key: string, error: unknown): Problem {
  if (!(error instanceof Refusal)) throw error;
  return { code: "failed_upload", key, message: `Override ${quote(key, 60)}: ${messageOf(error)}` };
}

/** Replaces each media value by the server's name for it. A file that is named twice is sent once. */
export async function uploadMedia(wiring: Wiring, plans: Plan[], upload: Upload): Promise<Problem[]> {
  const names = new Map<string, Promise<string>>();
  const problems: Problem[] = [];
  const send = async (key: string, change: Change): Promise<void> => {
    const kind = mediaAt(wiring, change.slot.use);
    if (!kind) return;
    const given = String(change.value);
    const name = names.get(kind + given) ?? upload(given, kind);
    names.set(kind + given, name);
    try {
      change.value = await name;
    } catch (error) {
      problems.push(failedUpload(key, error));
    }
  };
  await Promise.all(plans.flatMap(({ key, changes }) => changes.map((change) => send(key, change))));
  return problems;
}

/** Text with choices, bound for an encoder by a way on which the editor would not make them. */
function isPromptText(wiring: Wiring, { slot, value }: Change): boolean {
  return typeof value === "string" && /\{.*\|/s.test(value) && Boolean(wiring.spec(slot.use)?.[1]?.dynamicPrompts);
}

/**
 * Writes one override. Text for a widget that the editor rewrites is escaped. For a run its choices are made here,
 * once for all of an encoder's fields; a saved workflow keeps them open.
 */
export function writePlan(draft: Draft, wiring: Wiring, { key, changes }: Plan, running: boolean): void {
  let chosen: string | undefined;
  for (const change of changes) {
    const source = wiring.source(change.slot.origin);
    if (!source) continue;
    if (source.control && source.control !== "fixed" && !change.drawn) draft.fix(source);
    if (!source.expands && running && isPromptText(wiring, change)) {
      chosen ??= expandChoices(keepingChoices(String(change.value)), draft.random, key);
      change.value = chosen;
    }
    if (!source.expands) draft.set(source, change.value);
    else if (!running) draft.set(source, keepingChoices(String(change.value)));
    else {
      chosen ??= expandChoices(keepingChoices(String(change.value)), draft.random, key);
      change.value = chosen;
      draft.set(source, literally(chosen));
    }
  }
}

/** Success is reported only for what the compiled prompt holds. */
export function readBack(wiring: Wiring, plans: Plan[], running: boolean): Problem[] {
  return plans.flatMap(({ key, changes }) => {
    const lost = changes.find(({ slot, value }) => {
      // `%date:…%` is filled in by compiling, and an open choice comes out differently each time.
      const source = wiring.source(slot.origin);
      const varies = source?.expands ? !running : source && /%[^%]+%/.test(String(value));
      return !varies && !isSame(wiring.value(slot.origin), value);
    });
    if (lost) {
      const held = quote(unwrap(wiring.value(lost.slot.origin)));
      return [
        overrideProblem(
          "ineffective_override",
          key,
          `did not take: ${keyOf(lost.slot.origin)} would be sent as ${held}.`,
        ),
      ];
    }
    const [first] = changes;
    if (!running || !first || changes.some(({ slot }) => wiring.active.has(slot.use.node))) return [];
    const cause = wiring.feeding.has(first.slot.use.node)
      ? "is on the side that a switch does not take"
      : "feeds no output";
    return [
      overrideProblem("ineffective_override", key, `would have no effect: node ${first.slot.use.node} ${cause}.`),
    ];
  });
}
