import * as z from "zod";
import { lines, listSome, pageOf, quote } from "../../base/text.ts";
import { listModels, type ModelFolder } from "../../features/models/list.ts";
import type { Reply } from "../../services/context.ts";
import { pageArguments } from "../arguments.ts";
import { type Arguments, defineTool } from "../tool.ts";

const input = {
  folder: z.string().optional().describe("checkpoints, loras, vae, diffusion_models…"),
  query: z.string().optional().describe("Words in the file name"),
  ...pageArguments,
};

type Request = Arguments<typeof input>;

const noneFound = ({ query }: Request): string =>
  query ? `No model's name has ${quote(query)}` : "No models are installed";

function wordFolder({ folder, names }: ModelFolder, request: Request): Reply {
  const { items, more } = pageOf(names, request, 50);
  return {
    text: names.length ? lines(`${folder} (${names.length}):`, ...items, more) : `${noneFound(request)} in ${folder}.`,
    data: { folders: { [folder]: { count: names.length, models: items } } },
  };
}

function wordOverview(folders: ModelFolder[], request: Request): Reply {
  const sample = request.limit ?? 8;
  return {
    text: lines(
      ...folders.map(({ folder, names }) => `${folder} (${names.length}): ${listSome(names, sample)}`),
      folders.some(({ names }) => names.length > sample) && "Pass folder or query for the rest.",
      !folders.length && `${noneFound(request)}.`,
    ),
    data: {
      folders: Object.fromEntries(
        folders.map(({ folder, names }) => [folder, { count: names.length, models: names.slice(0, sample) }]),
      ),
    },
  };
}

export default defineTool({
  description: "List installed model files by folder.",
  effect: "reads",
  input,
  output: z.object({ folders: z.record(z.string(), z.object({ count: z.number(), models: z.array(z.string()) })) }),
  async run(request, context) {
    const folders = await listModels(request, context);
    return request.folder && folders[0] ? wordFolder(folders[0], request) : wordOverview(folders, request);
  },
});
