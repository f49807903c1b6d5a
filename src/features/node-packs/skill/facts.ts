// What can be learnt about a node pack: from the server if it is installed, else from the Registry and GitHub.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { isObject, parseJson } from "../../../base/json.ts";
import { ifFound } from "../../../base/net/errors.ts";
import { findManager } from "../../../services/comfy/manager.ts";
import { packExamples } from "../../../services/comfy/templates.ts";
import type { Context } from "../../../services/context.ts";
import { repositoryOf } from "../../../services/hubs/github.ts";
import { baseName } from "../../../services/hubs/hub.ts";
import { Registry, type RegistryClass } from "../../../services/hubs/registry.ts";
import { askService } from "../../../services/hubs/service.ts";
import { type NodeDef, nodePackFolderOf } from "../../../workflow/catalogue.ts";
import type { NodePackName } from "../../needs/claims.ts";
import { isSameNodePack, nodePackLabel, parseNodePackName, registryIdOf } from "../../needs/node-packs.ts";
import { nodePacksOnDisk } from "../installed.ts";

const EXAMPLE_FILE = /^(example_workflows|examples?|workflows?)\/.+\.json$/i;

export interface NodePackFacts extends NodePackName {
  description?: string;
  readme?: string;
  /** A class whose name alone is known has no definition. */
  nodes?: [name: string, definition?: NodeDef][];
  /** References, or addresses. */
  examples?: string[];
}

function parsed(json: string | undefined): unknown {
  try {
    return parseJson(json ?? "");
  } catch {
    return undefined;
  }
}

function definitionOf({ category, description, input_types, return_types, return_names }: RegistryClass): NodeDef {
  const [input, output, names] = [input_types, return_types, return_names].map(parsed);
  return {
    category,
    description,
    input: isObject(input) ? input : {},
    output: Array.isArray(output) ? output : [],
    output_name: Array.isArray(names) ? names : undefined,
  };
}

async function fromServer(name: NodePackName, context: Context): Promise<NodePackFacts | undefined> {
  const { comfy } = context;
  const onDisk = (await nodePacksOnDisk(context)) ?? [];
  const local = onDisk.find(({ id, repository }) => isSameNodePack(name, { id, repository: repositoryOf(repository) }));
  const managed = (await (await findManager(comfy.http))?.installed())?.find(({ cnr_id, aux_id }) =>
    isSameNodePack(name, { id: cnr_id ?? undefined, repository: aux_id ?? undefined }),
  );
  const folder = (local?.folder ?? managed?.folder ?? name.id ?? baseName(name.repository ?? "")).toLowerCase();
  const catalogue = await comfy.loadedClasses();
  const nodes = [...catalogue].filter(([, definition]) => nodePackFolderOf(definition)?.toLowerCase() === folder);
  if (nodes.length === 0) return undefined;
  const [nodePack, examples = []] =
    Object.entries(await packExamples(comfy.http)).find(([key]) => key.toLowerCase() === folder) ?? [];
  return {
    nodes,
    version: local?.version ?? managed?.ver,
    examples: examples.map((example) => `template:${nodePack}/${example}`),
    readme: local && (await ifPresent(readFile(join(local.path, "README.md"), "utf8"))),
  };
}

async function fromRegistry(name: NodePackName, { settings, signal }: Context): Promise<NodePackFacts | undefined> {
  const registry = new Registry(settings, signal);
  const id = await registryIdOf(name, registry);
  const listing = id ? await registry.pack(id) : undefined;
  if (!listing) return undefined;
  const version = name.version ?? listing.latest_version?.version;
  const classes = version ? await registry.classes(listing.id, version) : [];
  return {
    id: listing.id,
    repository: repositoryOf(listing.repository),
    version,
    description: listing.description,
    nodes: classes.map((each) => [each.comfy_node_name, definitionOf(each)]),
  };
}

async function fromGitHub(
  repository: string | undefined,
  { settings, signal }: Context,
): Promise<NodePackFacts | undefined> {
  if (!repository) return undefined;
  const ask = <T>(route: string): Promise<T | undefined> =>
    ifFound(askService<T>({ id: "github", settings, signal }, `/repos/${repository}${route}`));
  const [about, readme, files] = await Promise.all([
    ask<{ description?: string | null }>(""),
    ask<{ content?: string }>("/readme"),
    ask<{ tree?: { path: string }[] }>("/git/trees/HEAD?recursive=1"),
  ]);
  const paths = files?.tree?.map(({ path }) => path) ?? [];
  return (
    about && {
      repository,
      description: about.description ?? undefined,
      readme: Buffer.from(readme?.content ?? "", "base64").toString(),
      examples: paths
        .filter((path) => EXAMPLE_FILE.test(path))
        .map((path) => `https://github.com/${repository}/blob/HEAD/${encodeURI(path)}`),
    }
  );
}

async function fromManagersList(name: NodePackName, { comfy }: Context): Promise<NodePackFacts | undefined> {
  const mappings = (await (await findManager(comfy.http))?.mappings()) ?? {};
  const [, [classes] = []] =
    Object.entries(mappings).find(([key]) => isSameNodePack(name, parseNodePackName(key) ?? {})) ?? [];
  return classes && { nodes: classes.map((type) => [type]) };
}

/** Each fact comes from the first source that has it. `gaps` says which sources did not answer. */
export async function gatherFacts(
  name: NodePackName,
  context: Context,
): Promise<{ facts: NodePackFacts; gaps: string[] }> {
  const gaps = new Set<string>();
  const attempt = (source: Promise<NodePackFacts | undefined>): Promise<NodePackFacts | undefined> =>
    source.catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      return void gaps.add(error.message);
    });
  const [installed, published] = await Promise.all([
    attempt(fromServer(name, context)),
    attempt(fromRegistry(name, context)),
  ]);
  const hosted = await attempt(fromGitHub(name.repository ?? published?.repository, context));
  const hasNodes = installed ?? published?.nodes?.length;
  const listed = hasNodes ? undefined : await attempt(fromManagersList({ ...name, ...published }, context));
  const sources = [installed, published, hosted, listed].filter((source) => source !== undefined);
  if (sources.length === 0) {
    const cause = [...gaps].join(" ") || "Search with comfyui_find_extensions.";
    throw new Refusal("not_found", `${nodePackLabel(name)} is not installed, and nothing was found about it. ${cause}`);
  }
  const known = [...sources, name].flatMap(Object.entries).filter(([, value]) => value?.length);
  return { facts: Object.fromEntries(known.reverse()), gaps: [...gaps] };
}
