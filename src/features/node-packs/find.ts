// find_extensions: packs in the Registry, and how the installed ones are doing.

import { Refusal } from "../../base/errors.ts";
import { lines, listSome, nearest, type PageRequest, pageOf, quote } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import { Registry, type RegistryPack, statusOf } from "../../services/hubs/registry.ts";
import { findRoot } from "../install/locate.ts";
import { type Health, moduleOf, readHealth } from "../install/node-pack/health.ts";
import { copiesOf, labelOf, listNodePacks, type NodePack } from "../install/node-packs.ts";
import { lastLines } from "../install/program.ts";
import { relationTo } from "../install/server.ts";

export interface FindRequest extends PageRequest {
  query?: string;
  id?: string;
}

const ORIGINS = { registry: "from the Registry", git: "git checkout", copy: "copied in" };

export async function findExtensions(request: FindRequest, context: Context): Promise<Reply> {
  const { query, id } = request;
  if (query && id) throw new Refusal("uncoded", "Give query to search the Registry, or id for one pack, but not both.");
  const registry = new Registry(context.settings, context.signal);
  const onDisk = context.settings.COMFYUI_ROOT ? await listNodePacks(context) : undefined;
  if (query) return search(query, request, registry, onDisk ?? []);

  const isElsewhere = onDisk && (await relationTo(await findRoot(context), context)).state === "elsewhere";
  const health: Health = isElsewhere ? { imports: new Map() } : await readHealth(context);
  // Without the disk, a server that is down leaves nothing to go on; this says why it does not answer.
  if (!onDisk && !health.nodes && !id) await context.comfy.stats();
  const packs = onDisk ?? packsSeenBy(health);
  if (!id) return listInstalled(packs, health, request);
  const [pack] = copiesOf(id, packs);
  return pack ? describeInstalled(pack, health) : describePublished(id, registry, packs);
}

/** What a server tells of its packs when we cannot see its disk. */
function packsSeenBy({ nodes, imports }: Health): NodePack[] {
  const folders = new Set([...(nodes?.keys() ?? []), ...imports.keys()]);
  return [...folders].sort().map((folder) => ({ id: folder, folder, path: "", enabled: true, origin: "copy" }));
}

function conditionOf(
  pack: NodePack,
  health: Health,
): { nodes: string[]; error?: string; traceback?: string; text: string } {
  const name = moduleOf(pack.folder);
  const nodes = health.nodes?.get(name) ?? [];
  const imported = health.imports.get(name);
  if (!pack.enabled) return { nodes: [], text: "disabled" };
  if (nodes.length) return { nodes, text: `${nodes.length} node${nodes.length > 1 ? "s" : ""} loaded` };
  if (imported?.error) return { nodes, ...imported, text: `failed to import: ${quote(imported.error, 200)}` };
  if (!health.nodes) return { nodes, text: "enabled; no ComfyUI answers from this install" };
  return {
    nodes,
    text: imported ? "loaded, with no nodes of its own" : "no nodes loaded; restart ComfyUI if it is new",
  };
}

function listInstalled(packs: NodePack[], health: Health, request: PageRequest): Reply {
  const all = packs.map((pack) => ({ ...pack, ...conditionOf(pack, health) }));
  all.sort((a, b) => Number(Boolean(b.error)) - Number(Boolean(a.error)));
  const { items, more } = pageOf(all, request, 50);
  return {
    text: lines(...items.map((pack) => `${labelOf(pack)}: ${pack.text}`), more) || "No node packs are installed.",
    data: { packs: items.map(({ text, traceback, nodes, ...pack }) => ({ ...pack, nodes: nodes.length })) },
  };
}

function describeInstalled(pack: NodePack, health: Health): Reply {
  const { text, ...condition } = conditionOf(pack, health);
  const { nodes, error, traceback } = condition;
  const fix = /No module named|cannot import name/.test(error ?? "")
    ? "repair it, or disable it"
    : "update or disable it";
  return {
    text: lines(
      `${labelOf(pack)}: ${text}${nodes.length ? `: ${listSome(nodes, 20)}` : ""}`,
      pack.path && `${pack.path}, ${ORIGINS[pack.origin]}${pack.repository ? `, ${quote(pack.repository, 120)}` : ""}`,
      traceback && lastLines(traceback),
      error && `comfyui_manage_extension can ${fix}.`,
    ),
    data: { ...pack, ...condition, installed: true },
  };
}

function summaryOf(pack: RegistryPack): string {
  const { id, latest_version, publisher, downloads = 0, description } = pack;
  const status = statusOf(pack) === "active" ? "" : `, ${statusOf(pack)}`;
  const head = `${id} ${latest_version?.version ?? "(no release)"} by ${quote(publisher?.id ?? "unknown", 40)}`;
  return `${head}, ${downloads} downloads${status}${description ? `: ${quote(description, 140)}` : ""}`;
}

async function describePublished(id: string, registry: Registry, installed: NodePack[]): Promise<Reply> {
  const pack = await registry.pack(id.trim());
  if (!pack) {
    const close = nearest(
      id,
      installed.map((each) => each.id),
      3,
    ).join(", ");
    throw new Refusal(
      "uncoded",
      `${quote(id)} is neither installed nor in the Registry. Search with query.${close && ` Nearest installed: ${close}.`}`,
    );
  }
  const versions = (await registry.versions(pack.id)).map((each) => ({
    version: each.version,
    status: statusOf(each),
  }));
  const named = versions.map(({ version, status }) => (status === "active" ? version : `${version} (${status})`));
  return {
    text: lines(
      `Not installed. ${summaryOf(pack)}`,
      pack.repository && quote(pack.repository, 120),
      `Versions: ${listSome(named) || "none"}.`,
    ),
    data: { id: pack.id, installed: false, repository: pack.repository, versions },
  };
}

async function search(query: string, request: PageRequest, registry: Registry, installed: NodePack[]): Promise<Reply> {
  const { limit = 8, offset = 0 } = request;
  // The Registry gives whole pages, and an offset may fall inside one.
  const first = Math.floor(offset / limit) + 1;
  const pages = offset % limit ? [first, first + 1] : [first];
  const results = await Promise.all(pages.map((page) => registry.search(query, { limit, page })));
  const found = results.flatMap(({ packs }) => packs).slice(offset % limit, (offset % limit) + limit);
  // Its search does not cover the names of nodes, which is what a workflow with a missing one offers.
  const definer = found.length || offset ? undefined : await registry.packOfClass(query.trim());
  const packs = definer ? [definer] : found;
  const rest = (results[0]?.total ?? 0) - offset - limit;
  const copyOf = ({ id }: RegistryPack): NodePack | undefined => copiesOf(id, installed)[0];
  return {
    text:
      lines(
        definer && `This pack has a node ${quote(query)}:`,
        ...packs.map((pack) => `${copyOf(pack) ? "[installed] " : ""}${summaryOf(pack)}`),
        rest > 0 && `${rest} more: narrow the query, or pass offset ${offset + limit}.`,
      ) || `The Registry has nothing for ${quote(query)}. Try fewer words.`,
    data: {
      packs: packs.map((pack) => ({
        id: pack.id,
        version: pack.latest_version?.version,
        description: pack.description,
        repository: pack.repository,
        installed: Boolean(copyOf(pack)),
      })),
    },
  };
}
