// `auto:<task>/<model>`: a workflow around an installed model, chosen by what the file is.
import { Refusal } from "../../../base/errors.ts";
import { listSome, quote } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import type { Opened } from "../../../services/opened.ts";
import { lift } from "../../../workflow/lift.ts";
import { Draft } from "../../../workflow/parameters/draft.ts";
import { matchChoice } from "../../../workflow/parameters/spelling.ts";
import { nodeTypes } from "../../../workflow/read.ts";
import { controlAddress } from "../../../workflow/widgets.ts";
import { BASE_FOLDERS, describeFolders } from "../../models/bases.ts";
import type { ModelFacts } from "../../models/facts.ts";
import type { FamilyName } from "../../models/families.ts";
import type { Entry } from "../search/entry.ts";
import { shapeOfTask } from "../search/shape.ts";
import { type FamilyPack, PACK_FAMILIES, packsFor } from "./family-packs.ts";
import { PLAIN_FAMILIES, plainFamilyOf, plainPrompt, plainTasksOf } from "./plain.ts";
import { refitPack } from "./refit.ts";

const PREFERENCE = [...PACK_FAMILIES, ...PLAIN_FAMILIES];

/** One task that one model can do, through a pack or else the plain graph. */
interface Way {
  task: string;
  model: ModelFacts & { family: FamilyName };
  row?: FamilyPack;
}

function waysOf(model: ModelFacts): Way[] {
  const plain = plainFamilyOf(model);
  if (plain) return plainTasksOf(model).map((task) => ({ task, model: { ...model, family: plain } }));
  return packsFor(model).map((row) => ({ task: row.task, model: model as Way["model"], row }));
}

/** For each task, the first model of each family that can do it. */
export async function basicEntries(context: Context): Promise<Entry[]> {
  const ways = (await describeFolders(BASE_FOLDERS, context)).flatMap(waysOf);
  const rank = ({ model }: Way): number => PREFERENCE.indexOf(model.family);
  const grouped = Map.groupBy(
    ways.sort(
      (a, b) => rank(a) - rank(b) || Number(b.model.variant === "inpaint") - Number(a.model.variant === "inpaint"),
    ),
    ({ task, model }) => `${task} ${model.family}`,
  );
  return Array.from(grouped.values(), ([first]): Entry => {
    const { task, model } = first as Way;
    return {
      ref: `auto:${task}/${model.name}`,
      origin: "basic",
      version: "bundled",
      title: `${model.family} ${task.replaceAll("-", " ")}`,
      tasks: [task.replaceAll("-", " ")],
      models: [model.family],
      about: "checkpoint",
      ...shapeOfTask(task),
    };
  });
}

function noWay(task: string, name: string, model?: ModelFacts): Refusal {
  const tasks = model ? waysOf(model).map((way) => way.task) : [];
  const cause = !model
    ? "no such checkpoint or diffusion model is installed"
    : tasks.length
      ? `that model does ${listSome(tasks)}`
      : `no bundled workflow runs that model (${model.fault ?? [model.family ?? "family unknown", model.variant].join(" ").trim()})`;
  return new Refusal("not_found", `auto: cannot do ${quote(task)} with ${quote(name, 160)}: ${cause}.`);
}

export async function openBasic(task: string, given: string, context: Context): Promise<Opened> {
  const installed = await describeFolders(BASE_FOLDERS, context);
  const name = matchChoice(
    given,
    installed.map((each) => each.name),
  );
  const named = installed.find((each) => each.name === name);
  const way = named && waysOf(named).find((each) => each.task === task);
  if (!way) throw noWay(task, given, named);
  const prompt = way.row ? await refitPack(way.row, way.model, installed, context) : plainPrompt(task, way.model);
  const catalogue = await context.comfy.catalogue.of(nodeTypes({ format: "api", prompt }));
  const draft = new Draft(lift(prompt, catalogue), catalogue);
  for (const [id, { inputs }] of Object.entries(prompt)) {
    const widget = ["seed", "noise_seed"].find((input) => typeof inputs[input] === "number");
    const control = widget && controlAddress(draft.view, { path: [id], widget });
    if (control) draft.set(control, "randomize");
  }
  return { ref: `auto:${task}/${name}`, file: { format: "ui", document: draft.view.document } };
}
