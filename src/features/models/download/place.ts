// Where on this machine a model goes, so that the server reads it.
import { existsSync } from "node:fs";
import { mkdir, stat, statfs, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import { poll } from "../../../base/async.ts";
import { codeOf, Refusal, unlessRefused } from "../../../base/errors.ts";
import { remove } from "../../../base/files.ts";
import { formatBytes, quote } from "../../../base/text.ts";
import { folderNamed } from "../../../services/comfy/model-folders.ts";
import type { Server } from "../../../services/comfy/server.ts";
import type { Context } from "../../../services/context.ts";
import { safeFileName } from "../../../services/workspace.ts";
import { findRoot } from "../../install/locate.ts";

/** A nearly full disk breaks ComfyUI's saving, and the system's swap file and updates. */
const SPARE_BYTES = 5_000_000_000;
/** A shared or mounted folder shows a change a moment late. */
const LISTING = { everyMs: 150, timeoutMs: 1650 };

/** A model as the server names it. */
export interface Place {
  folder: string;
  /** With any subfolder, in forward slashes. */
  name: string;
}

export function canWriteModels({ install }: Server): boolean {
  return Boolean(install.modelsDir ?? install.root);
}

/** Takes `loras`, `lora` or `models/loras/style`. `unlisted` allows a folder that a pack is yet to add. */
export function placeOf(given: Place, folders: string[], unlisted = false): Place {
  const parts = `${given.folder}/${given.name}`
    .trim()
    .replace(/^models[\\/]/, "")
    .split(/[\\/]/)
    .filter(Boolean);
  if (/^[\\/]/.test(given.name) || parts.length < 2 || parts.some((part) => part !== safeFileName(part))) {
    throw new Refusal(
      "invalid_argument",
      `${quote(`${given.folder}/${given.name}`, 160)} is not a place for a model. Give a model folder, such as loras, and a plain file name.`,
    );
  }
  const [folder = "", ...rest] = parts;
  const named = unlisted ? (unlessRefused(() => folderNamed(folder, folders)) ?? folder) : folderNamed(folder, folders);
  return { folder: named, name: rest.join("/") };
}

/** The folders of this machine that the server may read as `folder`, the likeliest first. */
export async function candidateFolders(folder: string, context: Context): Promise<[string, ...string[]]> {
  const chosen = context.comfy.server.install.modelsDir;
  if (chosen) return [join(chosen, folder)];
  const root = await findRoot(context);
  const paths = await context.comfy.files.modelPaths(folder);
  const here = paths.filter((path) => isAbsolute(path) && existsSync(dirname(path)));
  // ComfyUI lists the user's default first, but `unet` before the newer `diffusion_models` beside it.
  // It also reads what training nodes save under `output`.
  const usual = here
    .filter((path) => basename(dirname(path)) !== "output")
    .map((path) => here.find((other) => dirname(other) === dirname(path) && basename(other) === folder) ?? path);
  // In a container, the server's own paths mean nothing here.
  return [...new Set([...usual, ...here, join(root, "models", folder)])] as [string, ...string[]];
}

export async function eventually(check: () => Promise<boolean>, signal: AbortSignal): Promise<boolean> {
  return (await poll(check, { ...LISTING, signal })) ?? false;
}

/** Proves with an empty file that the server reads a folder, before gigabytes go there. */
async function isRead(path: string, folder: string, { comfy, signal }: Context): Promise<boolean> {
  const marker = `comfy-easel-probe-${crypto.randomUUID().slice(0, 8)}.safetensors`;
  await mkdir(path, { recursive: true });
  await writeFile(join(path, marker), "");
  try {
    return await eventually(async () => (await comfy.files.models(folder))?.includes(marker) ?? false, signal);
  } finally {
    await remove(join(path, marker));
  }
}

export async function provenFolder(folder: string, context: Context): Promise<string> {
  const candidates = await candidateFolders(folder, context);
  const faults: string[] = [];
  for (const path of candidates) {
    try {
      if (await isRead(path, folder, context)) return path;
      faults.push(`does not read ${path}`);
    } catch (error) {
      if (!/^E(ACCES|PERM|ROFS)$/.test(codeOf(error) ?? "")) throw error;
      faults.push(`may read ${path}, which cannot be written`);
    }
  }
  throw new Refusal(
    "bad_setting",
    `Nothing was downloaded: the server at ${context.comfy.server.url} ${faults.join(" and ")}. Set COMFYUI_MODELS_DIR to the models folder that it reads or, for another machine, run \`comfy-easel serve --http\` there.`,
  );
}

/** The volume that a path is on or would be on. */
export async function volumeOf(path: string): Promise<{ id: number; free: number }> {
  if (!existsSync(path) && dirname(path) !== path) return volumeOf(dirname(path));
  const [{ dev }, { bavail, bsize }] = await Promise.all([stat(path), statfs(path)]);
  return { id: dev, free: bavail * bsize };
}

export function checkRoom(bytes: number, free: number, path: string): void {
  if (bytes === 0 || bytes + SPARE_BYTES <= free) return;
  throw new Refusal(
    "limit_exceeded",
    `${formatBytes(bytes)} will not fit: the disk of ${path} has ${formatBytes(free)} free, and ${formatBytes(SPARE_BYTES)} stay spare. Make room, or set COMFYUI_MODELS_DIR.`,
  );
}
