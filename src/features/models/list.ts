// The model files that the server has, what each is, and which go together.
import { Refusal } from "../../base/errors.ts";
import { matcher, nearest, type PageRequest, pageOf, quote } from "../../base/text.ts";
import { folderNamed } from "../../services/comfy/model-folders.ts";
import type { Context } from "../../services/context.ts";
import { loraFile } from "../../workflow/parameters/loras/request.ts";
import type { ModelFile } from "../../workflow/parameters/model-flow.ts";
import { isModelFile } from "../../workflow/validate/values.ts";
import { BASE_FOLDERS, ENCODER_FOLDERS } from "./bases.ts";
import { describeFolder, describeModel, describeModels } from "./describe.ts";
import type { ModelFacts } from "./facts.ts";
import { type FamilyName, familyCalled } from "./families.ts";
import { fitOf } from "./fit.ts";

const PART_FOLDERS = ["loras", "controlnet", "model_patches", "vae", ...ENCODER_FOLDERS];
const USUAL_PAGE = 30;
const USUAL_SAMPLE = 8;

export interface ListRequest extends PageRequest {
  folder?: string;
  query?: string;
}

export interface ModelFolder {
  folder: string;
  count: number;
  /** One page of them. An overview of all folders has names only. */
  models: ModelFacts[];
  more?: string;
  /** With a target: files of which it is not known whether they fit, and how many were not read in time. */
  unknown?: string[];
  unread?: number;
}

/** What the listed files should go with. */
export interface Target {
  families: FamilyName[];
  /** It is a LoRA or the like, so models are wanted. */
  isPart: boolean;
}

async function foldersFor(named: string | undefined, { comfy }: Context, usual?: string[]): Promise<string[]> {
  const folders = await comfy.files.modelFolders();
  return named ? [folderNamed(named, folders)] : (usual?.filter((each) => folders.includes(each)) ?? folders);
}

/** The files whose names hold every word of `query`: in the folder named, or else in each folder that has some. */
export async function listModels(request: ListRequest, context: Context): Promise<ModelFolder[]> {
  const read = async (folder: string): Promise<ModelFolder> => {
    const names = ((await context.comfy.files.models(folder)) ?? []).filter(matcher(request.query));
    const { items, more } = request.folder
      ? pageOf(names, request, USUAL_PAGE)
      : { items: names.slice(0, request.limit ?? USUAL_SAMPLE), more: undefined };
    const isOverview = !request.folder && !request.query;
    const models = isOverview
      ? items.map((name) => ({ folder, name }))
      : (await describeModels(folder, items, context)).models;
    return { folder, count: names.length, models, more };
  };
  const folders = await Promise.all((await foldersFor(request.folder, context)).map(read));
  return folders.filter(({ count }) => count || request.folder);
}

export async function listFitting(request: ListRequest, target: Target, context: Context): Promise<ModelFolder[]> {
  const matches = matcher(request.query);
  const read = async (folder: string): Promise<ModelFolder> => {
    const { models, unread } = await describeFolder(folder, context);
    const wanted = models.filter(({ name, base, triggers = [] }) => matches([name, base, ...triggers].join(" ")));
    const { fitting = [], unknown = [] } = Object.groupBy(wanted, (model) => {
      const fits = target.families.map((family) => fitOf(model, family));
      if (fits.includes("yes") || fits.includes("claimed")) return "fitting";
      return fits.includes("unknown") ? "unknown" : "other";
    });
    const { items, more } = pageOf(fitting, request, USUAL_PAGE);
    return { folder, count: fitting.length, models: items, more, unknown: unknown.map(({ name }) => name), unread };
  };
  const folders = await foldersFor(request.folder, context, target.isPart ? BASE_FOLDERS : PART_FOLDERS);
  return (await Promise.all(folders.map(read))).filter(
    ({ count, unknown }, index) => count || unknown?.length || index === 0,
  );
}

async function installedAs(given: string, context: Context): Promise<ModelFile | undefined> {
  const folders = [...BASE_FOLDERS, ...PART_FOLDERS];
  const lists = await Promise.all(folders.map(async (folder) => (await context.comfy.files.models(folder)) ?? []));
  const [file] = folders.flatMap((folder, index) => {
    const name = loraFile(given.replace(`${folder}/`, ""), lists[index] ?? []);
    return name ? { folder, name } : [];
  });
  if (file || !isModelFile(given)) return file;
  throw new Refusal(
    "not_found",
    `No model ${quote(given)} is installed. Nearest: ${nearest(given, lists.flat(), 3)
      .map((name) => quote(name))
      .join(", ")}.`,
  );
}

async function targetOfFiles(given: string, files: ModelFile[], context: Context): Promise<Target> {
  const models = await Promise.all(files.map(({ folder, name }) => describeModel(folder, name, context)));
  const families = new Set(models.flatMap(({ fits, family }) => fits ?? family ?? []));
  if (families.size)
    return { families: [...families], isPart: files.some(({ folder }) => PART_FOLDERS.includes(folder)) };
  const [model] = models;
  const cause = !model
    ? "it loads no model file"
    : (model.fault ??
      (model.precision ? "its tensors are of no family that we know" : "its tensors cannot be read from here"));
  throw new Refusal(
    "unsupported",
    `The family of ${quote(given)} is unknown: ${cause}. Give fits a family instead, such as SDXL or Flux.1.`,
  );
}

/** `given` is an installed model, else a workflow, whose models `modelsOf` finds, else a family. */
export async function targetOf(
  given: string,
  modelsOf: (ref: string) => Promise<ModelFile[]>,
  context: Context,
): Promise<Target> {
  const file = await installedAs(given, context);
  if (file) return targetOfFiles(given, [file], context);
  try {
    return await targetOfFiles(given, await modelsOf(given), context);
  } catch (error) {
    const family = error instanceof Refusal && !/[:/\\]|\.json$/i.test(given) && familyCalled(given);
    if (family) return { families: [family.name], isPart: false };
    throw error;
  }
}
