// Writing the bridge node into a ComfyUI, and taking it out again.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, remove, writeAtomic } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Settings } from "../../base/settings.ts";
import { storeSettings } from "../../base/settings-store.ts";
import { BRIDGE_VERSION, NODE_FOLDER, nodeFiles } from "../../bridge/files.ts";

const MANIFEST = "bridge.json";

/** The portable build for Windows keeps ComfyUI one folder down. */
export function customNodesIn(root: string): string | undefined {
  return [join(root, "custom_nodes"), join(root, "ComfyUI", "custom_nodes")].find((folder) => existsSync(folder));
}

/** The token in the settings, made now if there is none. */
export async function ensureToken(settings: Settings): Promise<string> {
  if (settings.COMFYUI_BRIDGE_TOKEN) return settings.COMFYUI_BRIDGE_TOKEN;
  const token = Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString("base64url");
  await storeSettings(settings.file, { COMFYUI_BRIDGE_TOKEN: token }, settings.serverName);
  return token;
}

/** Whether there is anything in the folder. It refuses one that we did not write. */
async function holdsOurs(folder: string): Promise<boolean> {
  const names = (await ifPresent(readdir(folder))) ?? [];
  if (names.length === 0 || names.includes(MANIFEST)) return names.length > 0;
  throw new Refusal(
    "already_exists",
    `${folder} was not written by comfy-easel, so it is left alone. Move it away first.`,
  );
}

/** Writes the node as a folder inside `parent`, and returns that folder. */
export async function writeNode(parent: string, settings: Settings): Promise<string> {
  const folder = join(parent, NODE_FOLDER);
  await holdsOurs(folder);
  // Only the token's hash, so that the folder may be copied, backed up and read by whoever runs ComfyUI.
  const manifest = { version: BRIDGE_VERSION, token_sha256: sha256(await ensureToken(settings)) };
  await writeAtomic(join(folder, MANIFEST), `${JSON.stringify(manifest, undefined, 2)}\n`);
  // The editor imports every script that it finds there, an earlier version's too.
  await remove(join(folder, "web"));
  for (const [name, bytes] of await nodeFiles()) await writeAtomic(join(folder, name), bytes);
  return folder;
}

/** The folder that was removed, if there was one. */
export async function removeNode(parent: string): Promise<string | undefined> {
  const folder = join(parent, NODE_FOLDER);
  if (!(await holdsOurs(folder))) return undefined;
  await remove(folder);
  return folder;
}
