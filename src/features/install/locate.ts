// Where the install and its interpreter are.
import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import nodePath, { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../services/context.ts";
import { type Inventory, readInventory } from "./python/inventory.ts";

/** The portable build's (so spelt), Desktop's `.venv`, and the usual names of a venv or a conda prefix. */
const OWN = ["../python_embeded", "../python_embedded", ".venv", "venv", "env", ".conda", "conda_env"];
/** These may belong to something else, so they count only if they hold torch. */
const NEARBY = ["../.venv", "../venv", "../env", "../standalone-env"];

/** The real path of the folder that holds `custom_nodes`. The portable build's outer folder is accepted too. */
export async function findRoot({ comfy }: Pick<Context, "comfy">): Promise<string> {
  const given = comfy.server.install.root;
  if (!given) {
    throw new Refusal(
      "bad_setting",
      "This needs ComfyUI's folder on this machine. Set COMFYUI_ROOT, or run `comfy-easel configure`. For another machine, run `comfy-easel serve --http` there.",
    );
  }
  const root = [given, join(given, "ComfyUI")].find((folder) => existsSync(join(folder, "custom_nodes")));
  if (!root)
    throw new Refusal(
      "bad_setting",
      `COMFYUI_ROOT is ${given}, which has no custom_nodes folder. Point it at ComfyUI's.`,
    );
  return realpath(root);
}

/** Names an install in the state folder. */
export function keyOf(root: string): string {
  return sha256(root).slice(0, 12);
}

/** For each environment, where its interpreter may be. `condaList` is the text of conda's `environments.txt`. */
export function pythonPlaces(
  root: string,
  condaList: string,
  platform: NodeJS.Platform,
): Record<"own" | "nearby", string[][]> {
  const path = platform === "win32" ? nodePath.win32 : nodePath.posix;
  const names = platform === "win32" ? ["Scripts/python.exe", "python.exe"] : ["bin/python", "bin/python3"];
  const inside = (folder: string): string[] => names.map((name) => path.resolve(root, folder, name));
  const named = condaList.split(/\r?\n/).filter((folder) => /comfy/i.test(path.basename(folder)));
  return { own: OWN.map(inside), nearby: [...NEARBY, ...named].map(inside) };
}

/** ComfyUI's interpreter and what it holds. It never settles for whichever Python is on PATH. */
export async function findPython(root: string, { comfy, signal }: Context): Promise<Inventory> {
  const given = comfy.server.install.python;
  if (given) return readInventory(given, signal);
  const condaList = await ifPresent(readFile(join(homedir(), ".conda", "environments.txt"), "utf8"));
  const places = pythonPlaces(root, condaList ?? "", process.platform);
  const present = (all: string[][]): string[] => [...new Set(all.flatMap((files) => files.find(existsSync) ?? []))];
  const own = present(places.own);
  if (own.length === 1) return readInventory(own[0] as string, signal);

  const candidates = own.length ? own : present(places.nearby);
  const read = await Promise.all(candidates.map((python) => readInventory(python, signal).catch(() => undefined)));
  const withTorch = read.filter((each) => each?.packages.has("torch"));
  if (withTorch.length === 1) return withTorch[0] as Inventory;
  const cause = candidates.length
    ? `Cannot tell whether ComfyUI uses ${candidates.join(" or ")}`
    : `Found no portable Python, venv or conda environment for ${root}`;
  throw new Refusal("bad_setting", `${cause}. Set COMFYUI_PYTHON to the interpreter that runs ComfyUI.`);
}
