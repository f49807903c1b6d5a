// The node packs on disk, read as ComfyUI-Manager reads them.
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { nearest, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { findRoot } from "./locate.ts";

export const DISABLED = ".disabled";
/** Manager's list of the files that a Registry release brought. Any other file in the node pack is the user's. */
export const TRACKING = ".tracking";

export interface NodePack {
  /** Its Registry id, or else its folder's name. */
  id: string;
  /** Its name in `custom_nodes` while it is enabled. */
  folder: string;
  path: string;
  enabled: boolean;
  origin: "registry" | "git" | "copy";
  /** A commit, for a git checkout. */
  version?: string;
  repository?: string;
  /** Manager has matched this git checkout to a Registry node pack. */
  nightly?: boolean;
}

export async function listNodePacks(context: Pick<Context, "comfy">): Promise<NodePack[]> {
  const folder = join(await findRoot(context), "custom_nodes");
  const inside = async (parent: string, enabled: boolean): Promise<(NodePack | undefined)[]> => {
    const names = (await ifPresent(readdir(parent))) ?? [];
    const visible = names.filter((name) => !name.startsWith(".") && name !== "__pycache__").sort();
    return Promise.all(visible.map((name) => readNodePack(join(parent, name), enabled && !name.endsWith(DISABLED))));
  };
  const nodePacks = await Promise.all([inside(folder, true), inside(join(folder, DISABLED), false)]);
  return nodePacks.flat().filter((nodePack) => nodePack !== undefined);
}

async function readNodePack(path: string, enabled: boolean): Promise<NodePack | undefined> {
  const folder = enabled ? basename(path) : basename(path).replace(/\.disabled$|@[\w-]+$/, "");
  const entry = await ifPresent(stat(path));
  const plain: NodePack = { id: folder, folder, path, enabled, origin: "copy" };
  if (!entry?.isDirectory()) return entry && folder.endsWith(".py") ? plain : undefined;
  if (existsSync(join(path, ".git"))) return { ...plain, origin: "git", ...(await readCheckout(join(path, ".git"))) };
  const { name, version, repository } = await readProject(path);
  if (!existsSync(join(path, TRACKING))) return { ...plain, version, repository };
  const id = name ?? folder;
  // Manager may disable a node pack under its id in lower case, and some work only in a folder of their own spelling.
  const spelt = !enabled && id.toLowerCase() === folder.toLowerCase() ? id : folder;
  return { ...plain, id, folder: spelt, origin: "registry", version, repository };
}

const textOf = async (...path: string[]): Promise<string> =>
  (await ifPresent(readFile(join(...path), "utf8")))?.trim() ?? "";

/** Ids and versions become parts of paths, so nothing else passes for one. */
export function plainWord(value: unknown): string | undefined {
  return typeof value === "string" && /^\w[\w.+-]{0,99}$/.test(value.trim()) ? value.trim() : undefined;
}

async function readProject(path: string): Promise<{ name?: string; version?: string; repository?: string }> {
  try {
    const { name, version, urls } = parse(await textOf(path, "pyproject.toml")).project;
    // The Registry lists 2.5 as 2.5.0.
    const full = plainWord(version)?.replace(/^\d+\.\d+$/, "$&.0");
    return { name: plainWord(name), version: full, repository: urls?.Repository?.toString() };
  } catch {
    // ComfyUI loads a node pack whatever its pyproject.toml holds.
    return {};
  }
}

/** Read from the files, since git may be absent and takes a process for each node pack. */
async function readCheckout(git: string): Promise<Partial<NodePack>> {
  const head = await textOf(git, "HEAD");
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1];
  const packed = async (): Promise<string | undefined> =>
    (await textOf(git, "packed-refs")).split(/\r?\n/).find((line) => line.endsWith(` ${ref}`));
  const commit = ref ? (await textOf(git, ref)) || (await packed()) : head;
  const id = plainWord(await textOf(git, ".cnr-id"));
  return {
    ...(id && { id, nightly: true }),
    version: /^[0-9a-f]{40,64}/.exec(commit ?? "")?.[0],
    repository: /\[remote [^[]*?url *= *(\S+)/.exec(await textOf(git, "config"))?.[1]?.replace(/\/\/[^/]*@/, "//"),
  };
}

/** Every copy of a node pack, by id or folder in any case. The enabled one comes first. */
export function copiesOf(name: string, nodePacks: NodePack[]): NodePack[] {
  const wanted = name.trim().toLowerCase();
  return nodePacks.filter(({ id, folder, path }) =>
    [id, folder, basename(path)].some((it) => it.toLowerCase() === wanted),
  );
}

export function requireNodePack(name: string, nodePacks: NodePack[]): NodePack {
  const [nodePack] = copiesOf(name, nodePacks);
  if (nodePack) return nodePack;
  const close = nearest(name, new Set(nodePacks.map(({ id }) => id)), 3);
  throw new Refusal(
    "not_found",
    `No pack ${quote(name)} is installed.${close.length ? ` Nearest: ${close.join(", ")}.` : ""}`,
  );
}

/** `1.2.0`, or `1a2b3c4d` for a checkout. */
export function versionLabel({ origin, version }: Pick<NodePack, "origin" | "version">): string | undefined {
  return origin === "git" ? version?.slice(0, 8) : version;
}

export function labelOf(nodePack: Pick<NodePack, "id" | "origin" | "version">): string {
  return nodePack.version ? `${nodePack.id} ${versionLabel(nodePack)}` : nodePack.id;
}
