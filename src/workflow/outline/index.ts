// A workflow of any size in outline: its stages, groups and switches.
import { unlessRefused } from "../../base/errors.ts";
import type { Catalogue } from "../catalogue.ts";
import { compile } from "../compile/index.ts";
import { type Document, isActive } from "../document.ts";
import { groupsOf, namesOf, workingNodes } from "../groups/find.ts";
import { switchboardOf } from "../groups/rgthree.ts";
import { labelsOf } from "../parameters/labels.ts";
import { switchOf } from "../parameters/relays.ts";
import { keyOf, Wiring } from "../parameters/wiring.ts";
import { isModelFile } from "../validate/values.ts";
import { View } from "../view.ts";
import { type NodePlace, placesOf, textsIn } from "./places.ts";
import { type Stage, stagesOf } from "./stages.ts";
import { type AuthorText, authorTexts } from "./texts.ts";

export interface GroupState {
  /** What `groups` takes for it. */
  name: string;
  nodes: number;
  /** How many of them are on. */
  on: number;
  /** The author gave it a toggle, and so meant it to be switched. */
  toggle: boolean;
}

export interface Outline {
  /** How many nodes are muted or bypassed. */
  off: number;
  stages: Stage[];
  groups: GroupState[];
  /** Groups of which only one can be on. */
  choices: { rule: "max one" | "always one"; groups: string[] }[];
  /** The widgets that turn switch nodes. */
  switches: { key: string; label?: string; value: unknown }[];
  texts: AuthorText[];
  /** By class, and by model file with forward slashes: the groups of the nodes that use it, or of those that are on. */
  usedIn: Map<string, (string | undefined)[]>;
}

function switchesOf(wiring: Wiring): Outline["switches"] {
  const selectors = wiring.ports.filter(({ node, input }) => switchOf(wiring.node(node))?.selector === input);
  const slots = selectors.map((port) => wiring.slot(port)).filter(({ origin }) => wiring.source(origin));
  return Array.from(new Map(slots.map((slot) => [wiring.widgetKey(slot), slot.origin])).values(), (origin) => ({
    key: keyOf(origin),
    label: labelsOf(wiring, origin)[0],
    value: wiring.value(origin),
  }));
}

function usersOf(wiring: Wiring, places: Map<string, NodePlace>): Outline["usedIn"] {
  const uses = [...places].flatMap(([id, { node, on, group, users }]) => {
    const files = textsIn([node.widgets_values, wiring.node(id).inputs].flat()).filter(isModelFile);
    // A loader often stands with the other loaders, while the group that needs it is off.
    const isIdle =
      on && !wiring.feeding.has(id) && users.length > 0 && users.every((user) => places.get(user)?.on === false);
    const groups = isIdle ? users.map((user) => places.get(user)?.group) : [group];
    const names = [node.type, ...files.map((name) => name.replaceAll("\\", "/"))];
    return names.flatMap((name) => groups.map((group) => ({ name, on: on && !isIdle, group })));
  });
  return new Map(
    Array.from(
      Map.groupBy(uses, ({ name }) => name),
      ([name, all]) => {
        const running = all.filter(({ on }) => on);
        return [name, [...new Set((running.length ? running : all).map(({ group }) => group))]];
      },
    ),
  );
}

export function outlineOf(document: Document, catalogue: Catalogue): Outline {
  const view = new View(document, catalogue);
  const wiring = new Wiring(document, compile(document, catalogue), catalogue);
  // A panel that we refuse to read keeps its groups from being switched, but not from being listed.
  const { sections, panels } = unlessRefused(() => switchboardOf(view)) ?? { sections: groupsOf(view), panels: [] };
  const names = namesOf(sections);
  const toggled = new Set(panels.flatMap((panel) => panel.sections));
  const places = placesOf(view, sections);
  const groups = sections.flatMap((section) => {
    const nodes = workingNodes(section);
    const isWork = nodes.some((node) => places.has(section.scope.idOf(node)) || view.contents(node));
    // The frames inside a subgraph tidy it up, and are no controls unless one is off.
    const matters = toggled.has(section) || (isWork && (!section.scope.outer || !nodes.some(isActive)));
    const state = { nodes: nodes.length, on: nodes.filter(isActive).length, toggle: toggled.has(section) };
    return matters && nodes.length ? { name: names.get(section) as string, ...state } : [];
  });
  return {
    off: [...places.values()].filter(({ on }) => !on).length,
    stages: stagesOf(wiring, places),
    groups,
    choices: panels.flatMap(({ rule, sections }) =>
      rule ? { rule, groups: sections.map((own) => names.get(own) as string) } : [],
    ),
    switches: switchesOf(wiring),
    texts: authorTexts(wiring, places),
    usedIn: usersOf(wiring, places),
  };
}
