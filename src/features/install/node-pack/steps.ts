// What one request comes to for a node pack's folder.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { compareVersions } from "../../../base/semver.ts";
import { quote } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import { type Caveats, Registry, type RegistryPack, statusOf } from "../../../services/hubs/registry.ts";
import type { Machine } from "../../../services/hubs/release-support.ts";
import type { Local } from "../local.ts";
import { copiesOf, type NodePack, plainWord, requireNodePack } from "../node-packs.ts";
import { readManagerRules } from "../python/manager-rules.ts";
import { parseRequirements, type Requirements, type Rewrite, readRequirements } from "../python/requirements.ts";
import { fetchRelease } from "./archive.ts";

export interface NodePackRequest {
  id: string;
  version?: string;
  /** Default: install. */
  action?: "install" | "update" | "repair";
  /** Whether `version` may be one that the Registry has flagged. The caller then needs the person's own approval. */
  allowsFlagged?: boolean;
}

export interface NodePackStep extends Requirements {
  id: string;
  action: "install" | "change_version" | "enable" | "repair" | "already_installed" | "up_to_date";
  /** The copy on disk, if there is one. */
  present?: NodePack;
  /** The files to put there. */
  release?: { version: string; folder: string; publisher?: string; status: string };
  enable?: boolean;
  hasScript?: boolean;
  caveats?: Caveats;
}

const NOTHING: Requirements = { wanted: [], leftOut: [] };

export async function planNodePack(request: NodePackRequest, local: Local, context: Context): Promise<NodePackStep> {
  const { action = "install" } = request;
  const { nodePacks } = local;
  const rewrite = await readManagerRules(local.root);
  const [, id = "", pinned] = /^(.*?)(?:@(v?\d.*|latest))?$/s.exec(request.id.trim()) ?? [];
  const version = request.version ?? pinned;
  const present = action === "install" ? copiesOf(id, nodePacks)[0] : requireNodePack(id, nodePacks);
  const keepsFiles = action === "repair" || (action === "install" && (!version || version === present?.version));
  if (present && keepsFiles) return keep(present, action, rewrite);
  if (present && present.origin !== "registry") throw notFromRegistry(present);

  const registry = new Registry(context.settings, context.signal);
  const chosen = await registry.release(present?.id ?? id, version, await machineOf(local), request.allowsFlagged);
  const { pack: nodePack, release, caveats } = chosen;
  if (!plainWord(nodePack.id) || !plainWord(release.version))
    throw new Refusal("not_allowed", `${quote(nodePack.id)} cannot name a folder.`);
  const twin = present ? undefined : nodePacks.find((each) => sameRepository(each, nodePack));
  if (twin && version) throw notFromRegistry(twin);
  if (twin) return keep(twin, action, rewrite);
  const order = compareVersions(release.version, present?.version ?? "");
  // "Latest" never moves a node pack backwards.
  if (present && (order === 0 || (order < 0 && (version ?? "latest") === "latest"))) {
    const isNews = compareVersions(caveats.passedOver?.version ?? "", present.version ?? "") > 0;
    return { ...(await keep(present, action, rewrite)), caveats: isNews ? { ...caveats, unmet: [] } : undefined };
  }

  const folder = await fetchRelease(nodePack.id, release, context);
  const requirements =
    (await readRequirements(folder, nodePack.id, rewrite)) ??
    parseRequirements(
      (release.dependencies ?? []).join("\n"),
      `the Registry's dependencies of ${nodePack.id}`,
      rewrite,
    );
  const enable = action === "install" && present?.enabled === false;
  return {
    ...requirements,
    id: nodePack.id,
    action: present ? "change_version" : "install",
    present,
    release: { version: release.version, folder, publisher: nodePack.publisher?.id, status: statusOf(release) },
    enable,
    caveats,
    hasScript: existsSync(join(folder, "install.py")),
  };
}

/** From the files, so that a plan is the same whether or not ComfyUI runs. */
async function machineOf({ root, inventory }: Local): Promise<Machine> {
  const source = await ifPresent(readFile(join(root, "comfyui_version.py"), "utf8"));
  const comfyui = /^__version__ *= *["'](.+)["']/m.exec(source ?? "")?.[1];
  return { os: process.platform, torch: inventory.packages.get("torch")?.version, comfyui };
}

/** Whether the node pack may not work until the user has done something. An option for the installer does not count. */
export function leavesWork({ hasScript, leftOut }: NodePackStep): boolean {
  return Boolean(hasScript) || leftOut.some((line) => !/^(-[if]\b|--(?!editable|requirement))/.test(line));
}

async function keep(present: NodePack, action: NodePackRequest["action"], rewrite: Rewrite): Promise<NodePackStep> {
  const { id, path, enabled } = present;
  if (action === "update") return { ...NOTHING, id, present, action: "up_to_date" };
  if (action === "install" && enabled) return { ...NOTHING, id, present, action: "already_installed" };
  const requirements = (await readRequirements(path, id, rewrite)) ?? NOTHING;
  const enable = action === "install";
  const hasScript = !enable && existsSync(join(path, "install.py"));
  return { ...requirements, id, present, action: enable ? "enable" : "repair", enable, hasScript };
}

/** A second copy under another folder name would define every node twice. */
function sameRepository(nodePack: NodePack, { repository }: RegistryPack): boolean {
  const plain = (url?: string): string | undefined =>
    url
      ?.toLowerCase()
      .replace(/^\w+:\/\/|^git@|(\.git)?\/*$/g, "")
      .replace(":", "/");
  return nodePack.origin !== "registry" && Boolean(repository) && plain(nodePack.repository) === plain(repository);
}

function notFromRegistry({ path, origin }: NodePack): Refusal {
  const how = origin === "git" ? "is a git checkout: update it with git" : "was copied in by hand: replace it by hand";
  return new Refusal("unsupported", `${path} ${how}, then use action repair for its requirements.`);
}

/** The release as published, which shows what the user has edited since. Undefined if it cannot be had. */
export async function publishedFiles({ id, version }: NodePack, context: Context): Promise<string | undefined> {
  try {
    const registry = new Registry(context.settings, context.signal);
    const releases = await registry.versions((await registry.pack(id))?.id ?? id);
    const release = releases.find((each) => each.version === version);
    return release && (await fetchRelease(id, release, context));
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
