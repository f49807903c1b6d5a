// Switching groups on and off as a click on their toggles would, keeping to the author's "only one of these" rules.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import { type GraphNode, isActive, MODE } from "../document.ts";
import { nodeAt } from "../instances.ts";
import type { View } from "../view.ts";
import { isOn, type Section } from "./find.ts";
import { Modes } from "./modes.ts";
import { type Panel, switchboardOf } from "./rgthree.ts";

export interface Flip {
  section: Section;
  /** A mode is given to every node. On and off mean what the section's toggle does. */
  to: boolean | number;
}

export interface Switched {
  /** The ids of the nodes whose mode changed. */
  nodes: string[];
  /** The sections that went on or off unasked, outside those that were named. */
  others: { title: string; on: boolean }[];
}

const turnsOn = ({ to }: Flip): boolean => to === true || to === MODE.active;
const holds = (outer: Section, inner: Section): boolean => inner.nodes.every((node) => outer.nodes.includes(node));
const titles = (sections: Section[]): string => listSome(sections.map(({ title }) => quote(title, 40)));

export class Switchboard {
  readonly sections: Section[];
  readonly panels: Panel[];
  readonly #modes: Modes;

  constructor(private readonly view: View) {
    ({ sections: this.sections, panels: this.panels } = switchboardOf(view));
    this.#modes = new Modes(view);
  }

  /** One node: the section that a panel has for it, if one does. */
  sectionAt(path: string[]): Section {
    const { scope, node } = nodeAt(this.view, path);
    const isIt = (own: Section): boolean =>
      !own.group && own.scope.idOf(own.nodes[0] as GraphNode) === scope.idOf(node);
    return this.sections.find(isIt) ?? { title: this.view.title(node), scope, nodes: [node] };
  }

  /** Changes the document. A group comes before those inside it, so that they can differ from it. */
  flip(flips: Flip[]): Switched {
    const wasOn = new Set(this.sections.filter((section) => this.#isOn(section)));
    for (const flip of flips.toSorted((a, b) => b.section.nodes.length - a.section.nodes.length)) this.#click(flip);
    this.#check(flips, wasOn);
    const others = this.sections
      .filter((own) => this.#isOn(own) !== wasOn.has(own) && !flips.some(({ section }) => holds(section, own)))
      .map((own) => ({ title: own.title, on: !wasOn.has(own) }));
    return { nodes: this.#modes.changed, others };
  }

  /** Looked up again, because a change inside a shared subgraph is made in a copy of it. */
  #isOn(section: Section): boolean {
    return isOn({ ...section, nodes: section.nodes.map((node) => nodeAt(this.view, section.scope.pathOf(node)).node) });
  }

  #click(flip: Flip): void {
    const { section, to } = flip;
    const panels = this.panels.filter(({ sections }) => sections.includes(section));
    const set = ({ scope }: Section, nodes: GraphNode[], mode: number): void => {
      // Below the root, the editor goes on running the inside of an instance that is off.
      const deep = panels.length > 0 || (mode !== MODE.active && scope.outer !== undefined);
      for (const node of nodes) this.#modes.set(scope.pathOf(node), mode, deep);
    };
    const nodes = to === true && this.#isOn(section) ? this.#restOf(section, panels) : section.nodes;
    for (const { rule, off, sections } of turnsOn(flip) ? panels : [])
      for (const rival of rule ? sections : [])
        if (rival !== section)
          set(
            rival,
            rival.nodes.filter((node) => !section.nodes.includes(node)),
            off,
          );
    set(section, nodes, typeof to === "number" ? to : to ? MODE.active : (panels[0]?.off ?? MODE.bypassed));
    this.#modes.settle();
  }

  /** What is left to switch on in a group that is on in part. A toggle shows it as on, and groups within keep their state. */
  #restOf(section: Section, panels: Panel[]): GraphNode[] {
    if (panels.length) return [];
    const resting = this.sections
      .filter((own) => holds(section, own) && !this.#isOn(own))
      .flatMap(({ nodes }) => nodes);
    return section.nodes.filter((node) => !isActive(node) && !resting.includes(node));
  }

  #check(flips: Flip[], wasOn: Set<Section>): void {
    const undone = flips.find((flip) => turnsOn(flip) && !this.#isOn(flip.section))?.section;
    if (undone) {
      const rivals = this.panels.find(({ rule, sections }) => rule && sections.includes(undone))?.sections;
      const cause = rivals ? `only one of ${titles(rivals)} can be on` : "another switch turns it off again";
      throw new Refusal("conflict", `${titles([undone])} would not stay on: ${cause}.`);
    }
    for (const { rule, sections } of this.panels) {
      const isNamed = flips.some(({ section }) => sections.includes(section));
      if (rule !== "always one" || !isNamed || !sections.some((own) => wasOn.has(own))) continue;
      if (!sections.some((own) => this.#isOn(own)))
        throw new Refusal(
          "conflict",
          `One of ${titles(sections)} must be on. Switch on the one that you want instead.`,
        );
    }
  }
}

export function describeOthers({ others }: Switched): string | undefined {
  const states = others.map(({ title, on }) => `${quote(title, 40)} ${on ? "on" : "off"}`);
  return states.length ? `That also switched ${listSome(states)}.` : undefined;
}
