// Where workflows are looked for on this machine.
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Context } from "../../services/context.ts";

/** The JSON files in a folder and in `depth` levels of folders below it. */
export async function jsonFilesIn(folder: string, depth: number): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .map((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return depth > 0 ? jsonFilesIn(path, depth - 1) : [];
      return /\.json$/i.test(path) ? [path] : [];
    });
  return (await Promise.all(found)).flat();
}

export async function localJsonFiles({ workspace }: Context): Promise<string[]> {
  const found = await Promise.all([
    jsonFilesIn(workspace.root, 0),
    jsonFilesIn(join(workspace.root, "workflows"), 2),
    // Where @fre4x/comfyui keeps its users' clones.
    jsonFilesIn(join(homedir(), ".fre4x-comfyui", "workflows"), 2),
  ]);
  return found.flat();
}
