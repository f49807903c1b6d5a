// How the server that answers relates to the install on disk.
import { realpath } from "node:fs/promises";
import { dirname } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifFound, Unreachable } from "../../services/comfy/http.ts";
import type { Context } from "../../services/context.ts";
import { isLoopback, ownProcess } from "./process/record.ts";
import type { Inventory } from "./python/inventory.ts";

const PATIENCE_MS = 3000;

export interface Relation {
  /** `here`: ComfyUI runs from this install. `elsewhere`: another one answers at the address. */
  state: "down" | "here" | "elsewhere";
  /** We started it, and so may stop it. */
  ours: boolean;
  python?: string;
}

/** `busy`: something holds the address, but gives no usable answer. */
export async function probe({ comfy }: Context, timeoutMs = PATIENCE_MS): Promise<"up" | "down" | "busy"> {
  try {
    return (await comfy.stats(timeoutMs))?.system ? "up" : "busy";
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error instanceof Unreachable && error.cause !== "timeout" ? "down" : "busy";
  }
}

export async function relationTo(root: string, context: Context): Promise<Relation> {
  const { comfy } = context;
  const ours = Boolean(await ownProcess(context));
  const isNear = isLoopback(comfy.http.url);
  try {
    const [stats, folders] = await Promise.all([
      comfy.stats(PATIENCE_MS),
      ifFound(comfy.http.json<{ custom_nodes?: string[] }>("/internal/folder_paths", { timeoutMs: PATIENCE_MS })),
    ]);
    const isOurFolder = async (path: string): Promise<boolean> =>
      (await realpath(dirname(path)).catch(() => "")) === root;
    const matches = await Promise.all(folders?.custom_nodes?.map(isOurFolder) ?? []);
    // A proxy may hide the route that tells.
    if (!(folders ? matches.includes(true) : isNear)) return { state: "elsewhere", ours: false };
    return { state: "here", ours, python: stats?.system?.python_version?.split(" ")[0] };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // One that is loading, or too busy to answer, has the packages open all the same.
    const isBusy = error instanceof Unreachable && error.cause === "timeout" && isNear;
    return { state: ours || isBusy ? "here" : "down", ours };
  }
}

export function wrongPython({ python }: Relation, inventory: Inventory): string | undefined {
  if (!python || python === inventory.version) return undefined;
  return `ComfyUI runs on Python ${python}, but ${inventory.python} is ${inventory.version}. Set COMFYUI_PYTHON to ComfyUI's own interpreter.`;
}

/** When a change to packs or packages will be felt. */
export function whenFelt({ state }: Relation, { comfy }: Context): string {
  return {
    here: "Restart ComfyUI for it to take effect: comfyui_process, action restart.",
    down: "It takes effect when ComfyUI starts.",
    elsewhere: `The server at ${comfy.http.url} does not run from COMFYUI_ROOT, so it is not affected.`,
  }[state];
}
