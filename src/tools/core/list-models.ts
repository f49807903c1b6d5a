import * as z from "zod";
import { lines, listSome, quote } from "../../base/text.ts";
import { modelsOfWorkflow } from "../../features/library/models.ts";
import { listFitting, listModels, type ModelFolder, targetOf } from "../../features/models/list.ts";
import { pageArguments } from "../arguments.ts";
import { type Arguments, defineTool } from "../tool.ts";
import { describeModelFile, modelData } from "../wording/models.ts";

const input = {
  folder: z.string().optional().describe("checkpoints, loras, vae, diffusion_models…"),
  query: z.string().optional().describe("Words in the file name"),
  fits: z.string().optional().describe("Only what goes with this model or workflow_ref"),
  ...pageArguments,
};

const output = z.object({
  families: z.array(z.string()).optional(),
  folders: z.record(
    z.string(),
    z.object({ count: z.number(), models: z.array(z.string()), details: z.array(modelData).optional() }),
  ),
});

type Request = Arguments<typeof input>;

const namesOf = ({ models }: ModelFolder): string[] => models.map(({ name }) => name);

function dataOf(folders: ModelFolder[], hasDetails: boolean): z.infer<typeof output>["folders"] {
  const entries = folders.map((each) => {
    const details = hasDetails ? each.models.map(({ folder: _, ...facts }) => facts) : undefined;
    return [each.folder, { count: each.count, models: namesOf(each), details }];
  });
  return Object.fromEntries(entries);
}

function wordFolder({ folder, count, models, more, unknown = [], unread }: ModelFolder): string {
  return lines(
    `${folder} (${count}):`,
    ...models.map(describeModelFile),
    more,
    unknown.length && `Not known to fit or not (${unknown.length}): ${listSome(unknown, 5)}`,
    unread && `${unread} of those are not read yet. Call again to go on.`,
  );
}

function wordSample(each: ModelFolder): string {
  const rest = each.count - each.models.length;
  return `${each.folder} (${each.count}): ${namesOf(each).join(", ")}${rest ? `, and ${rest} more` : ""}`;
}

function wordListing(folders: ModelFolder[], { folder, query }: Request): string {
  const none = query ? `No model's name has ${quote(query)}` : "No models are installed";
  if (!folders.some(({ count }) => count)) return `${none}${folders[0] ? ` in ${folders[0].folder}` : ""}.`;
  return lines(
    ...folders.map(folder || query ? wordFolder : wordSample),
    !folder && folders.some(({ count, models }) => count > models.length) && "Pass folder or query for the rest.",
  );
}

export default defineTool({
  description: "List installed models. With an argument: family, size and trigger words too.",
  effect: "reads",
  input,
  output,
  async run(request, context) {
    if (!request.fits) {
      const folders = await listModels(request, context);
      const hasDetails = Boolean(request.folder || request.query);
      return { text: wordListing(folders, request), data: { folders: dataOf(folders, hasDetails) } };
    }
    const target = await targetOf(request.fits, (ref) => modelsOfWorkflow(ref, context), context);
    const folders = await listFitting(request, target, context);
    return {
      text: lines(`These go with ${listSome(target.families, 6)}:`, ...folders.map(wordFolder)),
      data: { families: target.families, folders: dataOf(folders, true) },
    };
  },
});
