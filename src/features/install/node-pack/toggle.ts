// Enabling and disabling by moving the folder, under the names that ComfyUI-Manager uses, so either can undo the other.
import { lstat, mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { failureCodeOf, Refusal } from "../../../base/errors.ts";
import { ifPresent, move } from "../../../base/files.ts";
import { DISABLED, type NodePack } from "../node-packs.ts";

export async function placeFor(nodePack: NodePack, enabled: boolean): Promise<string> {
  const parent = dirname(nodePack.path);
  const customNodes = basename(parent) === DISABLED ? dirname(parent) : parent;
  if (enabled) return join(customNodes, nodePack.folder);
  // Manager renames a single file where it lies, and a relative link would break one level down.
  if (!(await lstat(nodePack.path)).isDirectory()) return nodePack.path + DISABLED;
  const version = nodePack.nightly
    ? "nightly"
    : nodePack.origin === "registry" && nodePack.version?.replace(/\W/g, "_");
  return join(customNodes, DISABLED, version ? `${nodePack.id}@${version}` : nodePack.folder);
}

export async function moveNodePack(nodePack: NodePack, to: string): Promise<void> {
  if (await ifPresent(lstat(to)))
    throw new Refusal("already_exists", `Cannot move ${nodePack.id}: ${to} is in the way.`);
  await mkdir(dirname(to), { recursive: true });
  await move(nodePack.path, to).catch((error: unknown) => {
    if (failureCodeOf(error) !== "busy") throw error;
    throw new Refusal("busy", `${nodePack.path} is in use or read-only. Stop ComfyUI and try again.`);
  });
}
