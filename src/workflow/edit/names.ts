// Finding the node that a caller means by an id, a title, a class or a role.
import { Refusal } from "../../base/errors.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import { allScopes } from "../compile/scope.ts";
import type { GraphNode } from "../document.ts";
import type { View } from "../view.ts";
import { BOUNDARY_NAMES } from "./boundary.ts";
import { NODE_ROLES, nodesInRoles } from "./roles.ts";

export interface Found {
  /** The ids of the instances around the node, then its own. */
  path: string[];
  node: GraphNode;
}

type Aliases = ReadonlyMap<string, string>;

function allNodes(view: View): Found[] {
  return allScopes(view).flatMap((scope) => scope.graph.nodes.map((node) => ({ path: scope.pathOf(node), node })));
}

function candidates(view: View, given: string, aliases?: Aliases): Found[] {
  const name = aliases?.get(given) ?? given.trim().replace(/^#(?=\d)/, "");
  const atRoot = view.index(view.document).nodes.get(name);
  if (atRoot) return [{ path: [name], node: atRoot }];

  const all = allNodes(view);
  const is = (text: unknown): boolean => String(text).toLowerCase() === name.toLowerCase();
  const inRole = (): Found[] => {
    const role = name.toLowerCase().replace(" ", "_");
    const ids = NODE_ROLES.includes(role) ? nodesInRoles(view, [role]) : undefined;
    return all.filter(({ path }) => ids?.has(path.join(":")));
  };
  const searches = [
    () => all.filter(({ path }) => path.join(":") === name),
    () => all.filter(({ node }) => String(node.id) === name),
    () => all.filter(({ node }) => node.title && is(node.title) && !is(node.type)),
    () => all.filter(({ node }) => is(node.type) || is(view.title(node))),
    inRole,
  ];
  return (
    searches
      .values()
      .map((search) => search())
      .find((found) => found.length > 0) ?? []
  );
}

export function listFound(view: View, found: Found[]): string {
  return listSome(found.map(({ path, node }) => `${path.join(":")} ${quote(view.title(node), 40)}`));
}

function only(view: View, name: string, found: Found[]): Found {
  const [first] = found;
  if (first && found.length === 1) return first;
  if (first) throw new Refusal("ambiguous", `${quote(name)} could be ${listFound(view, found)}. Name one by its id.`);
  const all = allNodes(view);
  const titles = nearest(name, new Set(all.map(({ node }) => String(view.title(node)))), 3);
  const guesses = /^[\d:]+(\.|$)/.test(name) ? all : all.filter(({ node }) => titles.includes(view.title(node)));
  throw new Refusal(
    "not_found",
    `There is no node ${quote(name)}. There are ${listFound(view, guesses) || "none"}; comfyui_list_connections shows all.`,
  );
}

export function findNode(view: View, name: string, aliases?: Aliases): Found {
  return only(view, name, candidates(view, name, aliases));
}

/** Reads `node` or `node.port`. Titles and port names can both hold dots, so any dot may be the one between. */
export function findPort(view: View, name: string, aliases?: Aliases): { path: string[]; port?: string } {
  const dots = Array.from(name.slice(0, 200).matchAll(/\./g), ({ index }) => index);
  for (const dot of /^[\d:]+\./.test(name) ? [...dots, name.length] : [name.length, ...dots]) {
    const [describeNode, port] = [name.slice(0, dot), name.slice(dot + 1) || undefined];
    const [, instance, side = ""] = /^(.+):(inputs|outputs)$/.exec(describeNode) ?? [];
    if (instance) return { path: [...findNode(view, instance, aliases).path, String(BOUNDARY_NAMES.get(side))], port };
    const found = candidates(view, describeNode, aliases);
    if (found.length) return { path: only(view, describeNode, found).path, port };
  }
  return only(view, name, []);
}
