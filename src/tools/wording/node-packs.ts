// Installed and published node packs, for a reader and for a program.
import * as z from "zod";
import { lines, listSome, moreLine, type PageRequest, pageOf, quote } from "../../base/text.ts";
import { labelOf } from "../../features/install/node-packs.ts";
import { lastLines } from "../../features/install/program.ts";
import type { PublishedNodePack, RegistryMatches } from "../../features/node-packs/find.ts";
import { type InstalledNodePack, LOAD_STATES } from "../../features/node-packs/installed.ts";
import type { Reply } from "../../services/context.ts";
import { type RegistryPack, statusOf } from "../../services/hubs/registry.ts";

const text = z.string().optional();
const identity = { id: z.string(), version: text, repository: text };
const installedShape = {
  ...identity,
  folder: z.string(),
  path: z.string(),
  enabled: z.boolean(),
  origin: z.enum(["registry", "git", "copy"]),
  nightly: z.boolean().optional(),
  state: z.enum(LOAD_STATES),
  error: text,
};

export const nodePacksSchema = z.union([
  z.object({ packs: z.array(z.object({ ...installedShape, nodes: z.number() })) }),
  z.object({ packs: z.array(z.object({ ...identity, description: text, installed: z.boolean() })) }),
  z.object({ ...installedShape, nodes: z.array(z.string()), traceback: text, installed: z.literal(true) }),
  z.object({
    id: z.string(),
    repository: text,
    versions: z.array(z.object({ version: z.string(), status: z.string() })),
    installed: z.literal(false),
  }),
]);

const ORIGINS = { registry: "from the Registry", git: "git checkout", copy: "copied in" };

const STATES: Record<InstalledNodePack["state"], (nodePack: InstalledNodePack) => string> = {
  loaded: ({ nodes }) => `${nodes.length} node${nodes.length > 1 ? "s" : ""} loaded`,
  empty: () => "loaded, with no nodes of its own",
  failed: ({ error }) => `failed to import: ${quote(error, 200)}`,
  not_loaded: () => "no nodes loaded; restart ComfyUI if it is new",
  disabled: () => "disabled",
  unknown: () => "enabled; no ComfyUI answers from this install",
};

/** Python's words for a package that is missing or of the wrong version. */
const LACKS_A_PACKAGE = /No module named|cannot import name/;

function headline(nodePack: InstalledNodePack): string {
  return `${labelOf(nodePack)}: ${STATES[nodePack.state](nodePack)}`;
}

export function wordInstalledList(all: InstalledNodePack[], request: PageRequest): Reply {
  const { items, more } = pageOf(all, request, 50);
  return {
    text: lines(...items.map(headline), more) || "No node packs are installed.",
    data: { packs: items.map(({ traceback, nodes, ...rest }) => ({ ...rest, nodes: nodes.length })) },
  };
}

export function wordInstalled(nodePack: InstalledNodePack): Reply {
  const { nodes, error, traceback, path, origin, repository } = nodePack;
  const fix = LACKS_A_PACKAGE.test(error ?? "") ? "repair it, or disable it" : "update or disable it";
  return {
    text: lines(
      `${headline(nodePack)}${nodes.length ? `: ${listSome(nodes, 20)}` : ""}`,
      path && `${path}, ${ORIGINS[origin]}${repository ? `, ${quote(repository, 120)}` : ""}`,
      traceback && lastLines(traceback),
      error && `comfyui_manage_extension can ${fix}.`,
    ),
    data: { ...nodePack, installed: true },
  };
}

function describeListing(listing: RegistryPack): string {
  const { id, latest_version, publisher, downloads = 0, description } = listing;
  const status = statusOf(listing) === "active" ? "" : `, ${statusOf(listing)}`;
  const head = `${id} ${latest_version?.version ?? "(no release)"} by ${quote(publisher?.id ?? "unknown", 40)}`;
  return `${head}, ${downloads} downloads${status}${description ? `: ${quote(description, 140)}` : ""}`;
}

export function wordPublished({ listing, versions }: PublishedNodePack): Reply {
  const named = versions.map(({ version, status }) => (status === "active" ? version : `${version} (${status})`));
  return {
    text: lines(
      `Not installed. ${describeListing(listing)}`,
      listing.repository && quote(listing.repository, 120),
      `Versions: ${listSome(named) || "none"}.`,
    ),
    data: { id: listing.id, installed: false, repository: listing.repository, versions },
  };
}

/** `end` is the offset of the next page. */
export function wordMatches({ matches, total, byNodeName }: RegistryMatches, query: string, end: number): Reply {
  return {
    text:
      lines(
        byNodeName && `This pack has a node ${quote(query)}:`,
        ...matches.map(({ listing, installed }) => `${installed ? "[installed] " : ""}${describeListing(listing)}`),
        moreLine(total, end),
      ) || `The Registry has nothing for ${quote(query)}. Try fewer words.`,
    data: {
      packs: matches.map(({ listing: { id, latest_version, description, repository }, installed }) => ({
        id,
        version: latest_version?.version,
        description,
        repository,
        installed,
      })),
    },
  };
}
