import { lines, listSome, matcher, type PageRequest, pageOf, quote } from "../../base/text.ts";
import { folderNamed } from "../../services/comfy/model-folders.ts";
import type { Context, Reply } from "../../services/context.ts";

const SAMPLE = 8;

export async function listModels(
  args: { folder?: string; query?: string } & PageRequest,
  { comfy }: Context,
): Promise<Reply> {
  const folders = await comfy.files.modelFolders();
  const matches = matcher(args.query);
  const read = async (folder: string): Promise<string[]> => ((await comfy.files.models(folder)) ?? []).filter(matches);
  const nothing = args.query ? `No model's name has ${quote(args.query)}` : "No models are installed";

  if (args.folder) {
    const folder = folderNamed(args.folder, folders);
    const names = await read(folder);
    const { items, more } = pageOf(names, args, 50);
    return {
      text: names.length ? lines(`${folder} (${names.length}):`, ...items, more) : `${nothing} in ${folder}.`,
      data: { folders: { [folder]: { count: names.length, models: items } } },
    };
  }

  const listed = await Promise.all(folders.map(async (folder) => ({ folder, names: await read(folder) })));
  const filled = listed.filter(({ names }) => names.length);
  const sample = args.limit ?? SAMPLE;
  return {
    text: lines(
      ...filled.map(({ folder, names }) => `${folder} (${names.length}): ${listSome(names, sample)}`),
      filled.some(({ names }) => names.length > sample) && "Pass folder or query for the rest.",
      !filled.length && `${nothing}.`,
    ),
    data: {
      folders: Object.fromEntries(
        filled.map(({ folder, names }) => [folder, { count: names.length, models: names.slice(0, sample) }]),
      ),
    },
  };
}
