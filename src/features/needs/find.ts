// All that a workflow lacks on this server.

import { unlessRefused } from "../../base/errors.ts";
import { compareVersions } from "../../base/semver.ts";
import type { Manifest } from "../../bundled/manifest.ts";
import type { Context } from "../../services/context.ts";
import { isController } from "../../workflow/compile/everywhere.ts";
import { compile } from "../../workflow/compile/index.ts";
import { nodeAt } from "../../workflow/instances.ts";
import { quirkOf } from "../../workflow/nodes/quirks.ts";
import { Wiring } from "../../workflow/parameters/wiring.ts";
import { View } from "../../workflow/view.ts";
import type { Loaded } from "../library/load.ts";
import { modelFinder } from "../models/installed.ts";
import { addKnownSources, entryName } from "./bundled.ts";
import { nodesOf } from "./claims.ts";
import { hasOtherSize, type InputNeed, type ModelNeed, missingInputs, modelNeeds } from "./models.ts";
import {
  findOrigins,
  isSameNodePack,
  type NodePackNeed,
  type Origins,
  parseNodePackName,
  type Reach,
} from "./node-packs.ts";

export interface Needs {
  /** The types that nodes which would run have, and the server does not. */
  missingTypes: string[];
  /** Node packs. */
  packs: NodePackNeed[];
  /** Missing types whose node pack is unknown. */
  unresolved: string[];
  models: ModelNeed[];
  inputs: InputNeed[];
  /** The server is too old for these built-in types, or for the manifest. */
  update?: { has?: string; savedWith?: string; types: string[] };
  /** The published size of all its models together. Set only where the size of a missing one is unknown. */
  publishedBytes?: number;
}

export const NO_NEEDS: Needs = { missingTypes: [], packs: [], unresolved: [], models: [], inputs: [] };

export async function serverVersion({ comfy }: Context): Promise<string | undefined> {
  return (await comfy.stats()).system.comfyui_version?.replace(/^v/, "");
}

async function updateFor(builtIn: Origins["builtIn"], context: Context): Promise<Needs["update"]> {
  if (builtIn.length === 0) return undefined;
  const versions = builtIn.flatMap(({ version }) => version ?? []).sort(compareVersions);
  return { has: await serverVersion(context), savedWith: versions.at(-1), types: builtIn.map(({ type }) => type) };
}

/** Asks no service but Manager and the Registry, and does without them once the context's signal aborts. */
export async function findNeeds(loaded: Loaded, context: Context, reach: Reach): Promise<Needs> {
  const { document, catalogue } = loaded;
  const wiring = new Wiring(document, compile(document, catalogue), catalogue);
  const { prompt, missingTypes } = wiring.compiled;
  const nodes = nodesOf(document);
  const absent = nodes.filter((node) => !catalogue.has(node.type) && !quirkOf(node)?.role && !isController(node));
  const running = new Set(missingTypes);
  const missing = new Map(absent.map(({ type }) => [type, running.has(type)]));
  const view = new View(document, catalogue);
  const uninstalled = [...wiring.feeding]
    .filter((id) => running.has(prompt[id]?.class_type ?? ""))
    .flatMap((id) => unlessRefused(() => nodeAt(view, id.split(":")).node) ?? []);

  const [{ packs, builtIn, unresolved }, models, inputs] = await Promise.all([
    findOrigins(loaded, nodes, missing, context, reach),
    modelNeeds(document, wiring, { nodes, uninstalled }, context.comfy),
    missingInputs(wiring, context.comfy),
  ]);
  await addKnownSources(models);
  const update = await updateFor(
    builtIn.filter(({ type }) => running.has(type)),
    context,
  );
  return { missingTypes, packs, unresolved, models, inputs, update };
}

/** Adds all that a manifest lists. Where it and the workflow name the same node pack or model, the manifest wins. */
export async function withManifest(needs: Needs, manifest: Manifest, context: Context): Promise<Needs> {
  const onServer = modelFinder(context.comfy);
  const models = await Promise.all(
    manifest.models.map(async (entry): Promise<ModelNeed> => {
      const [name, { filename: _, ...source }] = [entryName(entry), entry];
      const isListed = !!name && (await onServer(name, source.folder));
      return { ...source, name, present: isListed && !(await hasOtherSize({ ...source, name }, context.comfy)) };
    }),
  );
  const packs = needs.packs.map((nodePack) => ({ ...nodePack }));
  const unresolved = [...needs.unresolved];
  for (const entry of manifest.custom_nodes) {
    const name = parseNodePackName(entry);
    const known = name && packs.find((nodePack) => isSameNodePack(nodePack, name));
    if (!name) unresolved.push(entry);
    else if (!known) packs.push({ ...name, state: "missing", types: [] });
    else if (known.state !== "installed" || name.version)
      Object.assign(known, { version: name.version, state: "missing", inactive: undefined });
  }
  const has = manifest.comfyui && (await serverVersion(context));
  const isOld = has && compareVersions(has, manifest.comfyui ?? "") < 0;
  return {
    ...needs,
    packs,
    unresolved,
    models: [...models, ...needs.models.filter(({ name }) => !models.some((model) => model.name === name))],
    update: isOld ? { has, savedWith: manifest.comfyui, types: needs.update?.types ?? [] } : needs.update,
  };
}

export function missingNodePacks({ packs }: Needs, inactive = false): NodePackNeed[] {
  return packs.filter((nodePack) => nodePack.state === "missing" && (inactive || !nodePack.inactive));
}

export function missingModels({ models }: Needs, inactive = false): ModelNeed[] {
  return models.filter((model) => !model.present && (inactive || !model.inactive));
}
