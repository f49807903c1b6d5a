// Before a run: parts whose shapes cannot fit their model, and trigger words that the prompt lacks.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { LoraFits } from "../../workflow/parameters/loras/add.ts";
import { loraFile } from "../../workflow/parameters/loras/request.ts";
import type { Pairing } from "../../workflow/parameters/pairings.ts";
import type { Note, Problem } from "../../workflow/problem.ts";
import { isModelFile } from "../../workflow/validate/values.ts";
import type { ModelFacts } from "./facts.ts";
import type { FamilyName } from "./families.ts";
import { fitOf } from "./fit.ts";

/** A run waits no longer for a slow disk or server, and then goes unchecked. */
const PATIENCE_MS = 3000;
const KIND_NAMES: Record<string, string> = {
  loras: "LoRA",
  controlnet: "ControlNet",
  vae: "VAE",
  text_encoders: "text encoder",
};

export interface Findings {
  problems: Problem[];
  notes: Note[];
}

/** Not knowing what a file is never stops a run. */
async function known(folder: string, name: string, context: Context): Promise<ModelFacts> {
  const unknown = { folder, name };
  const { describeModel } = await import("./describe.ts");
  try {
    // LoRA Manager names a file without its extension.
    const file = isModelFile(name) ? name : loraFile(name, (await context.comfy.files.models(folder)) ?? []);
    return (file && (await within(PATIENCE_MS, describeModel(folder, file, context)))) || unknown;
  } catch (error) {
    if (error instanceof Refusal) return unknown;
    throw error;
  }
}

const provenFamily = (model: ModelFacts): FamilyName | undefined => (model.isFamilyClaimed ? undefined : model.family);

export function loraFits(context: Context): LoraFits {
  return async (lora, { folder, name }) => {
    const [part, model] = await Promise.all([known("loras", lora, context), known(folder, name, context)]);
    const family = provenFamily(model);
    return family && part.fits && fitOf(part, family) === "yes";
  };
}

async function alternatives({ folder, name }: ModelFacts, family: FamilyName, context: Context): Promise<string> {
  const { models, unread } = await (await import("./describe.ts")).describeFolder(folder, context, PATIENCE_MS);
  const fitting = models.filter((each) => fitOf(each, family) === "yes").map((each) => each.name);
  if (fitting.length === 0)
    return unread ? "comfyui_list_models with fits lists those that do." : "None installed is known to fit.";
  const names = nearest(name, fitting, fitting.length).map((each) => quote(each, 120));
  return `Installed, and fit: ${listSome(names, 5)}.`;
}

const madeFor = ({ family, fits }: ModelFacts): string => family ?? (listSome(fits ?? [], 3) || "another family");

/** Any one of its triggers is enough, as they are often one for each outfit or pose. */
function lacksTrigger({ triggers = [] }: ModelFacts, prompt: string): boolean {
  const plain = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()} `;
  // Scripts without spaces have no word boundaries to match.
  const has = (word: string): boolean =>
    plain(prompt).includes(/^[ -~]*$/.test(word) ? plain(word) : plain(word).trim());
  return triggers.length > 0 && !triggers.some((trigger) => has(trigger.split(",")[0] ?? ""));
}

async function checkPairing(pairing: Pairing, context: Context): Promise<Findings> {
  const { node, input, folder, prompt } = pairing;
  const [parts, models] = await Promise.all([
    Promise.all(pairing.names.map((name) => known(folder, name, context))),
    Promise.all(pairing.models.map((file) => known(file.folder, file.name, context))),
  ]);
  const [part, model] = [parts[0] as ModelFacts, models[0]];
  const fits = parts.flatMap((each) =>
    models.map((other) => (provenFamily(other) ? fitOf(each, provenFamily(other) as FamilyName) : "unknown")),
  );
  const at = { node, input, value: part.name };
  const subject = `The ${KIND_NAMES[folder]} ${quote(part.name, 120)} (node ${node})`;
  if (model?.family && fits.every((fit) => fit === "no")) {
    const message = `${subject} is for ${madeFor(part)}, and its shapes cannot fit ${quote(model.name, 120)}, which is ${model.family}. ${await alternatives(part, model.family, context)}`;
    return { problems: [{ code: "misfit_model", ...at, message }], notes: [] };
  }
  const notes: Note[] = [];
  if (model?.family && part.family && fits.every((fit) => fit === "unlikely")) {
    const message = `${subject} seems made for ${part.family}, and ${quote(model.name, 120)} is ${model.family}.`;
    notes.push({ code: "doubtful_model", ...at, message });
  }
  if (prompt !== undefined && lacksTrigger(part, prompt)) {
    const words = listSome(
      (part.triggers ?? []).map((word) => quote(word)),
      3,
    );
    notes.push({
      code: "missing_trigger",
      ...at,
      message: `${subject} has trigger words that the prompt lacks: ${words}.`,
    });
  }
  return { problems: [], notes };
}

export async function checkPairings(pairings: Pairing[], context: Context): Promise<Findings> {
  // Two samplers that share a model give the same pairings.
  const distinct = new Map(pairings.map((pairing) => [JSON.stringify(pairing), pairing]));
  const each = await Promise.all(Array.from(distinct.values(), (pairing) => checkPairing(pairing, context)));
  return { problems: each.flatMap(({ problems }) => problems), notes: each.flatMap(({ notes }) => notes) };
}
