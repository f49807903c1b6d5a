// Whether a folder on this machine is the one that a server runs from.
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute } from "node:path";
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
