// Whether the server has a model file.
import type { Comfy } from "../../services/comfy/index.ts";
import { baseName } from "../../services/hubs/hub.ts";
import { matchChoice } from "../../workflow/parameters/spelling.ts";

/** Whether a run would find the file: with either kind of slash, or in the one subfolder that has such a name. */
export function isListed(name: string, listed: unknown[]): boolean {
  const sameName = listed.filter((each) => baseName(String(each)) === baseName(name));
  return matchChoice(name, sameName) !== undefined;
}

/** Whether the server lists a file, in one folder or in any. Each folder is read once. */
export function modelFinder({ files }: Comfy): (name: string, folder?: string) => Promise<boolean> {
  const lists = new Map<string, Promise<string[] | undefined>>();
  let all: Promise<string[]> | undefined;
  return async (name, folder) => {
    all ??= files.modelFolders();
    const known = await all;
    // A node pack lists its own formats under folder names of its own, such as `unet_gguf`.
    const folders = folder && known.includes(folder) && !/\.(gguf|onnx)$/i.test(name) ? [folder] : known;
    for (const each of folders) if (!lists.has(each)) lists.set(each, files.models(each));
    return (await Promise.all(folders.map((each) => lists.get(each)))).some((list) => isListed(name, list ?? []));
  };
}
