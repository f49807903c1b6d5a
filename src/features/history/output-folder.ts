// Where ComfyUI's output folder is, if it is on this machine.
import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Context } from "../../services/context.ts";
import { isInside } from "../../services/workspace.ts";
import { findRoot } from "../install/locate.ts";

const ANSWER_WITHIN_MS = 2000;

/** No route names the folder, but ComfyUI lists these inside it, after all others, as places for the models it saves. */
function outputFolderIn(paths: Record<string, string[] | undefined>): string | undefined {
  const all = new Set(Object.values(paths).flat());
  const saved = paths.checkpoints?.slice(1).findLast((path) => {
    return isAbsolute(path) && basename(path) === "checkpoints" && all.has(join(dirname(path), "clip"));
  });
  return saved && dirname(saved);
}

export async function findOutputFolder(context: Context): Promise<string | undefined> {
  const { comfy } = context;
  const root = await findRoot(context).catch(() => undefined);
  // A server on another machine has no say in which folders are read here.
  if (!root && !comfy.server.isLoopback) return undefined;
  const paths = await comfy.folderPaths(ANSWER_WITHIN_MS).catch(() => undefined);
  const told = paths && outputFolderIn(paths);
  const folder =
    told && (comfy.server.isLoopback || isInside(root as string, told)) ? told : root && join(root, "output");
  return folder && realpath(folder).catch(() => undefined);
}
