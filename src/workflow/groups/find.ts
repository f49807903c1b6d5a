// A workflow's groups, and finding one by the title that a person would type for it.
import { Refusal } from "../../base/errors.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import { allScopes, type Scope } from "../compile/scope.ts";
import { type GraphNode, type Group, isActive } from "../document.ts";
import { groupHolds } from "../layout/boxes.ts";
import { quirkOf } from "../nodes/quirks.ts";
import type { View } from "../view.ts";

/** Nodes that are switched together: a group, or one node that has a toggle of its own. */
export interface Section {
  title: string;
  scope: Scope;
  nodes: GraphNode[];
  group?: Group;
}

export function groupsOf(view: View): Section[] {
  return allScopes(view).flatMap((scope) =>
    (scope.graph.groups ?? []).map((group) => ({
      title: String(group.title ?? ""),
      scope,
      nodes: scope.graph.nodes.filter((node) => groupHolds(group, node)),
      group,
    })),
  );
}

/** Notes, reroutes and the like say nothing of whether a group is on, unless it holds nothing else. */
export function workingNodes({ nodes }: Section): GraphNode[] {
  const working = nodes.filter((node) => !quirkOf(node)?.role);
  return working.length ? working : nodes;
}

export function isOn(section: Section): boolean {
  return workingNodes(section).some(isActive);
}

const lowered = (title: string): string => title.trim().toLowerCase();

const lettersOf = (title: string): string =>
  title
    .replace(/\p{Extended_Pictographic}|[\ufe0f\u20e3]/gu, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");

/** From the strictest to the loosest, by which `🔍 Step 2: UPSCALE` is `upscale`. */
const SPELLINGS = [lowered, lettersOf, (title: string): string => lettersOf(title).replace(/^(step)?\d+/, "")];

/** What finds each one: its title, numbered as in `Sampling#2` where several share it. */
export function namesOf(sections: Section[]): Map<Section, string> {
  const alike = Map.groupBy(sections, ({ title }) => lowered(title)).values();
  return new Map(
    alike.flatMap((same) => same.map((one, at) => [one, same.length > 1 ? `${one.title}#${at + 1}` : one.title])),
  );
}

export function sectionNamed(sections: Section[], name: string): Section {
  const names = namesOf(sections);
  const spelt = (spell: (title: string) => string, text: string): Section[] =>
    sections.filter(({ title }) => spell(title) === spell(text) && (spell === lowered || spell(text)));
  const [, title, number] = /^(.*)#(\d+)$/s.exec(name.trim()) ?? [];
  const numbered =
    title === undefined ? [] : SPELLINGS.flatMap((spell) => spelt(spell, title)[Number(number) - 1] ?? []);
  const tries = [spelt(lowered, name), numbered.slice(0, 1), ...SPELLINGS.slice(1).map((spell) => spelt(spell, name))];
  const found = tries.find((list) => list.length) ?? [];
  if (found[0] && found.length === 1) return found[0];
  if (found.length) {
    const choices = found.map(
      (one) => quote(names.get(one)) + (one.scope.outer ? ` in ${one.scope.path.join(":")}` : ""),
    );
    throw new Refusal("ambiguous", `Several groups have that title. Name one: ${listSome(choices)}.`);
  }
  const known = nearest(name, names.values(), names.size).map((own) => quote(own, 40));
  throw new Refusal("not_found", `There is no group ${quote(name)}. Groups: ${listSome(known) || "none"}.`);
}
