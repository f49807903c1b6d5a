// A server's folders, and whether they are on this machine.
import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Comfy } from "./index.ts";

/** The real paths of the server's folders that exist on this machine. Undefined where a proxy hides the route. */
export async function rootsOf(comfy: Comfy, timeoutMs?: number): Promise<string[] | undefined> {
  const paths = await comfy.folderPaths(timeoutMs);
  if (!paths) return undefined;
  const customNodes = (paths.custom_nodes ?? []).filter((path) => isAbsolute(path));
  const roots = await Promise.all(customNodes.map((path) => realpath(dirname(path)).catch(() => undefined)));
  return roots.filter((root) => root !== undefined);
}

/** `root` is a real path. A server that does not tell its folders is taken to run there if its address is loopback. */
export async function runsFrom(root: string, comfy: Comfy, timeoutMs?: number): Promise<boolean> {
  return (await rootsOf(comfy, timeoutMs))?.includes(root) ?? comfy.server.isLoopback;
}

/** No route names the folder, but ComfyUI lists these inside it, after all others, as places for the models it saves. */
export function outputFolderIn(paths: Record<string, string[] | undefined>): string | undefined {
  const all = new Set(Object.values(paths).flat());
  const saved = paths.checkpoints?.slice(1).findLast((path) => {
    return isAbsolute(path) && basename(path) === "checkpoints" && all.has(join(dirname(path), "clip"));
  });
  return saved && dirname(saved);
}
