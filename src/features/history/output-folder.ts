// Where ComfyUI's output folder is, if it is on this machine.

import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { outputFolderIn } from "../../services/comfy/folder.ts";
import type { Context } from "../../services/context.ts";
import { isInside } from "../../services/workspace.ts";
import { findRoot } from "../install/locate.ts";

const ANSWER_WITHIN_MS = 2000;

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
