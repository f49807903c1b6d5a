// Enabling and disabling by moving the folder, under the names that ComfyUI-Manager uses, so either can undo the other.
import { lstat, mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf, Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { DISABLED, type NodePack } from "../node-packs.ts";

export async function placeFor(pack: NodePack, enabled: boolean): Promise<string> {
  const parent = dirname(pack.path);
  const customNodes = basename(parent) === DISABLED ? dirname(parent) : parent;
  if (enabled) return join(customNodes, pack.folder);
  // Manager renames a single file where it lies, and a relative link would break one level down.
  if (!(await lstat(pack.path)).isDirectory()) return pack.path + DISABLED;
  const version = pack.nightly ? "nightly" : pack.origin === "registry" && pack.version?.replace(/\W/g, "_");
  return join(customNodes, DISABLED, version ? `${pack.id}@${version}` : pack.folder);
}

export async function moveNodePack(pack: NodePack, to: string): Promise<void> {
  if (await ifPresent(lstat(to))) throw new Refusal("already_exists", `Cannot move ${pack.id}: ${to} is in the way.`);
  await mkdir(dirname(to), { recursive: true });
  await rename(pack.path, to).catch((error: unknown) => {
    if (!["EBUSY", "EPERM"].includes(codeOf(error) ?? "")) throw error;
    throw new Refusal("busy", `${pack.path} is in use or read-only. Stop ComfyUI and try again.`);
  });
}
