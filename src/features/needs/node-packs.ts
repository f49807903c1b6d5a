// Which node pack each node type belongs to: as the file says, then Manager's list, then the Registry.

import { findManager, type Mappings } from "../../services/comfy/manager.ts";
import type { Context } from "../../services/context.ts";
import { repositoryOf } from "../../services/hubs/github.ts";
import { baseName } from "../../services/hubs/hub.ts";
import { Registry } from "../../services/hubs/registry.ts";
import { type Catalogue, nodePackFolderOf } from "../../workflow/catalogue.ts";
import type { Document, GraphNode } from "../../workflow/document.ts";
import { asNodePackId, CORE, claimedNodePack, listedNodePacks, type NodePackName } from "./claims.ts";

/** The Registry is asked once for each type, and a workflow has seldom more unknown ones than this. */
const MAX_LOOKUPS = 60;
const CORE_REPOSITORY = /^(comfyanonymous|comfy-org)\/comfyui$/i;

export interface NodePackNeed extends NodePackName {
  /** `named`: the file names it, but for nothing that the server would have to run. */
  state: "installed" | "missing" | "named";
  /** The types that are missing or, if none is, those that it provides. */
  types: string[];
  /** The file does not name it, and these node packs define the same types. */
  rivals?: string[];
  /** Only nodes that are switched off lack it. */
  inactive?: true;
}

/** Whom a look-up may ask. The name of a private node says much, so only tools that say so go past the server. */
export type Reach = "server" | "internet";

type Found = Map<string, NodePackName & Pick<NodePackNeed, "rivals">>;

export interface Origins {
  packs: NodePackNeed[];
  /** Missing types that are part of ComfyUI itself, each with the version that it was saved from. */
  builtIn: { type: string; version?: string }[];
  unresolved: string[];
}

export function nodePackLabel({ id, repository }: NodePackName): string {
  return id ?? `github.com/${repository}`;
}

export function isSameNodePack(a: NodePackName, b: NodePackName): boolean {
  const same = (key: "id" | "repository"): boolean => !!a[key] && a[key]?.toLowerCase() === b[key]?.toLowerCase();
  return a.id && b.id ? same("id") : same("repository");
}

/** Manager's keys, and a manifest's entries: a Registry id, perhaps with `@version`, or a GitHub address. */
export function parseNodePackName(text: string): NodePackName | undefined {
  const repository = repositoryOf(text);
  if (repository) return CORE_REPOSITORY.test(repository) ? { id: CORE } : { repository };
  const [id, version] = text.split("@");
  return asNodePackId(id) ? { id, version: version === "latest" ? undefined : version } : undefined;
}

function fits(pattern: string | undefined, type: string): boolean {
  try {
    return !!pattern && new RegExp(pattern).test(type.slice(0, 200));
  } catch {
    // The pattern is written for Python, and may not be valid here.
    return false;
  }
}

/** Forks and bundles repeat other node packs' classes. Manager marks some owners; else the one that explains most wins. */
function fromMappings(mappings: Mappings, types: string[], named: NodePackName[]): Found {
  const wanted = new Set(types);
  const offers = Object.entries(mappings).flatMap(([key, [classes, about]]) => {
    const exact = classes.filter((type) => wanted.has(type));
    const covered = [...new Set([...exact, ...types.filter((type) => fits(about.nodename_pattern, type))])];
    const nodePack = covered.length ? parseNodePackName(key) : undefined;
    return nodePack ? covered.map((type) => ({ type, nodePack, exact, about, classes })) : [];
  });
  // Each term outweighs all those after it. The last breaks ties in favour of the smaller node pack.
  const merit = ({ type, nodePack, exact, about, classes }: (typeof offers)[number]): number =>
    Number(nodePack.id === CORE) * 1e6 +
    Number(named.some((other) => isSameNodePack(other, nodePack))) * 1e5 +
    Number(about.preemptions?.includes(type) ?? false) * 1e4 +
    Number(exact.includes(type)) * 1e3 +
    exact.length +
    1 / (classes.length + 2);
  const found: Found = new Map();
  const ranked = offers.sort((a, b) => merit(b) - merit(a));
  for (const [type, [best, ...others]] of Map.groupBy(ranked, (offer) => offer.type)) {
    if (!best) continue;
    const rivals = others
      .filter((offer) => merit(best) - merit(offer) < 1)
      .map(({ nodePack }) => nodePackLabel(nodePack));
    found.set(type, { ...best.nodePack, rivals });
  }
  return found;
}

async function lookUp(types: string[], named: NodePackName[], context: Context, reach: Reach): Promise<Found> {
  if (types.length === 0) return new Map();
  const { comfy, settings, signal } = context;
  const mappings = await findManager(comfy.http)
    .then((manager) => manager?.mappings(signal))
    .catch(() => undefined);
  const found = fromMappings(mappings ?? {}, types, named);
  if (reach === "server") return found;
  const registry = new Registry(settings, signal);
  const rest = types.filter((type) => !found.has(type)).slice(0, MAX_LOOKUPS);
  await Promise.allSettled(
    rest.map(async (type) => {
      const nodePack = await registry.packOfClass(type);
      if (nodePack && asNodePackId(nodePack.id))
        found.set(type, { id: nodePack.id, repository: repositoryOf(nodePack.repository) });
    }),
  );
  return found;
}

/** An id and an address that are not alike may be those of two node packs, as when a node was copied from one to another. */
function isContested({ id, repository }: NodePackName): boolean {
  const letters = (name: string): string => name.toLowerCase().replace(/comfy(ui)?|[^a-z\d]/g, "");
  return !!id && !!repository && letters(id) !== letters(baseName(repository));
}

/** Replaces each contested claim by the half of it that has the class. Where nothing tells, the id stands alone. */
async function settleClaims(
  claims: { type: string; claimed: NodePackName[] }[],
  context: Context,
  reach: Reach,
): Promise<void> {
  const contested = claims.filter(({ claimed }) => claimed.some(isContested));
  const types = contested.map(({ type }) => type);
  const halves = contested.flatMap(({ claimed }) => claimed).flatMap(({ id, repository }) => [{ id }, { repository }]);
  const owners = await lookUp(types, halves, context, reach);
  for (const claim of contested) {
    const owner = owners.get(claim.type);
    claim.claimed = claim.claimed.map((named) => {
      const { id, repository, version } = named;
      if (!isContested(named)) return named;
      if (!owner || !isSameNodePack(owner, { repository })) return { id, version };
      return isSameNodePack(owner, { id }) ? named : { id: owner.id, repository };
    });
  }
}

/** `missing` maps each missing type to whether a node of it would run. What cannot be reached is left unresolved. */
export async function findOrigins(
  { document, catalogue }: { document: Document; catalogue: Catalogue },
  nodes: GraphNode[],
  missing: Map<string, boolean>,
  context: Context,
  reach: Reach,
): Promise<Origins> {
  const claims = Map.groupBy(nodes, (node) => node.type)
    .entries()
    .map(([type, same]) => ({ type, claimed: same.flatMap((node) => claimedNodePack(node) ?? []) }))
    .toArray();
  await settleClaims(
    claims.filter(({ type }) => missing.has(type)),
    context,
    reach,
  );
  const named = [...claims.flatMap(({ claimed }) => claimed), ...listedNodePacks(document)].filter(
    ({ id }) => id !== CORE,
  );
  const unclaimed = claims.filter(({ type, claimed }) => missing.has(type) && !claimed.length).map(({ type }) => type);
  const found = await lookUp(unclaimed, named, context, reach);

  const origins: Origins = { packs: [], builtIn: [], unresolved: [] };
  const entryOf = ({ id, repository }: NodePackName): NodePackNeed => {
    const known = origins.packs.find((nodePack) => isSameNodePack(nodePack, { id, repository }));
    if (known) return Object.assign(known, { id: known.id ?? id, repository: known.repository ?? repository });
    origins.packs.push({ id, repository, state: "named", types: [] });
    return origins.packs.at(-1) as NodePackNeed;
  };
  // Mentions with both an id and a repository go first, so that later ones with only one of the two merge into them.
  for (const nodePack of [...named.filter(({ id, repository }) => id && repository), ...named]) entryOf(nodePack);

  for (const { type, claimed } of claims.filter(({ type }) => missing.has(type))) {
    const nodePack = claimed.find(({ id }) => id) ?? claimed[0] ?? found.get(type);
    if (!nodePack) origins.unresolved.push(type);
    else if (nodePack.id === CORE) origins.builtIn.push({ type, version: nodePack.version });
    else Object.assign(entryOf(nodePack), { state: "missing" }).types.push(type);
    const rivals = found.get(type)?.rivals;
    if (nodePack && nodePack.id !== CORE && rivals?.length) entryOf(nodePack).rivals = rivals;
  }
  for (const { type, claimed } of claims) {
    const folder = nodePackFolderOf(catalogue.get(type));
    const entry = folder && entryOf(claimed.find(({ id }) => id !== CORE) ?? { id: folder });
    if (entry && entry.state !== "missing") Object.assign(entry, { state: "installed" }).types.push(type);
  }
  for (const nodePack of origins.packs)
    if (nodePack.state === "missing" && !nodePack.types.some((type) => missing.get(type))) nodePack.inactive = true;
  return origins;
}

/** Anyone can publish under a repository's name, so the Registry's record must point back at it. */
export async function registryIdOf(
  { id, repository = "" }: NodePackName,
  registry: Registry,
): Promise<string | undefined> {
  if (id) return id;
  const name = baseName(repository);
  const [exact, { packs }] = await Promise.all([registry.pack(name), registry.search(name)]);
  return [exact, ...packs].find(
    (nodePack) => repositoryOf(nodePack?.repository)?.toLowerCase() === repository.toLowerCase(),
  )?.id;
}
