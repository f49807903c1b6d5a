// The model files that the server has.
import { matcher } from "../../base/text.ts";
import { folderNamed } from "../../services/comfy/model-folders.ts";
import type { Context } from "../../services/context.ts";

export interface ModelFolder {
  folder: string;
  names: string[];
}

/** The files whose names hold every word of `query`: in the folder named, or else in each folder that has some. */
export async function listModels(
  { folder: named, query }: { folder?: string; query?: string },
  { comfy }: Context,
): Promise<ModelFolder[]> {
  const folders = await comfy.files.modelFolders();
  const read = async (folder: string): Promise<ModelFolder> => ({
    folder,
    names: ((await comfy.files.models(folder)) ?? []).filter(matcher(query)),
  });
  if (named) return [await read(folderNamed(named, folders))];
  return (await Promise.all(folders.map(read))).filter(({ names }) => names.length);
}
