// How a workflow's author has wired rgthree's switches. They act only in the editor, by changing other nodes' modes.
import { isObject } from "../../base/json.ts";
import { allScopes, type Scope } from "../compile/scope.ts";
import { type GraphNode, MODE } from "../document.ts";
import { groupColour } from "../layout/colours.ts";
import { authorsPattern } from "../pattern.ts";
import type { View } from "../view.ts";
import { groupsOf, type Section } from "./find.ts";

export const RELAY = "Mute / Bypass Relay (rgthree)";
export const REPEATER = "Mute / Bypass Repeater (rgthree)";
const PANEL = /^Fast (Groups )?(Muter|Bypasser) \(rgthree\)$/;
const PASSES_ON = /Reroute|Node (Collector|Combiner)/;

/** A muter or bypasser: one toggle for each of its sections. */
export interface Panel {
  /** The mode that it switches off with. */
  off: number;
  rule?: "max one" | "always one";
  sections: Section[];
}

/** The nodes that are linked to this one's inputs, looking through reroutes and collectors. */
export function linkedTo({ index }: Scope, node: GraphNode): GraphNode[] {
  const found = new Set([node]);
  for (const next of found) {
    for (const input of next === node || PASSES_ON.test(next.type) ? (next.inputs ?? []) : []) {
      const origin = index.nodes.get(String(index.links.get(input?.link as number)?.origin_id));
      if (origin) found.add(origin);
    }
  }
  return [...found].filter((other) => other !== node && !PASSES_ON.test(other.type));
}

function hexOf(colour: unknown): string {
  const name = String(colour).trim().toLowerCase();
  const digits = (groupColour(name) ?? name).toLowerCase().replace("#", "");
  return digits.length === 3 ? digits.replace(/./g, "$&$&") : digits;
}

function listedGroups(scope: Scope, { properties }: GraphNode, groups: Section[]): Section[] {
  const { matchColors, matchTitle, showAllGraphs = true } = isObject(properties) ? properties : {};
  const colours = String(matchColors ?? "")
    .split(",")
    .filter((name) => name.trim())
    .map(hexOf);
  const pattern = String(matchTitle ?? "");
  const matches = pattern.trim() ? authorsPattern("rgthree", pattern, "i") : () => true;
  return groups.filter(
    (own) =>
      (showAllGraphs || own.scope.graph === scope.graph) &&
      (colours.length === 0 || colours.includes(hexOf(own.group?.color))) &&
      matches?.(own.title),
  );
}

/** All that can be switched by name. The panel with a rule comes first, and then the one with the fewest toggles. */
export function switchboardOf(view: View): { sections: Section[]; panels: Panel[] } {
  const groups = groupsOf(view);
  const single = new Map<string, Section>();
  const sectionFor = (scope: Scope, node: GraphNode): Section => {
    const section = single.get(scope.idOf(node)) ?? { title: String(view.title(node)), scope, nodes: [node] };
    single.set(scope.idOf(node), section);
    return section;
  };
  const panels = allScopes(view).flatMap((scope) =>
    scope.graph.nodes.flatMap((node): Panel[] => {
      const [isPanel, ofGroups, kind] = PANEL.exec(node.type) ?? [];
      if (!isPanel) return [];
      const rule = (["max one", "always one"] as const).find((name) => name === node.properties?.toggleRestriction);
      const sections = ofGroups
        ? listedGroups(scope, node, groups)
        : linkedTo(scope, node).map((linked) => sectionFor(scope, linked));
      return [{ off: kind === "Muter" ? MODE.muted : MODE.bypassed, rule, sections }];
    }),
  );
  panels.sort((a, b) => Number(!a.rule) - Number(!b.rule) || a.sections.length - b.sections.length);
  return { sections: [...groups, ...single.values()], panels };
}

const RELAYED = [
  { mode: MODE.active, property: "on_any_active_inputs", word: "ACTIVE" },
  { mode: MODE.muted, property: "on_muted_inputs", word: "MUTE" },
  { mode: MODE.bypassed, property: "on_bypassed_inputs", word: "BYPASS" },
];

/** The mode that a relay hands on when its inputs have these: active if any is, and otherwise the one that all share. */
export function relayedMode({ properties }: GraphNode, modes: number[]): number | undefined {
  const seen = RELAYED.find(({ mode }) =>
    mode === MODE.active ? modes.includes(mode) : modes.every((own) => own === mode),
  );
  const word = seen && (properties?.[seen.property] ?? seen.word);
  return RELAYED.find((row) => row.word === word)?.mode;
}
