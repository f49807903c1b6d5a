// A bundled pack's graph, with the files that are installed in place of those that it names.
import { nearest } from "../../../base/text.ts";
import { readPack } from "../../../bundled/index.ts";
import type { Context } from "../../../services/context.ts";
import { parseFrom } from "../../../services/opened.ts";
import { compile } from "../../../workflow/compile/index.ts";
import { noiseOf } from "../../../workflow/parameters/loras/add.ts";
import { matchChoice } from "../../../workflow/parameters/spelling.ts";
import { isLink, type Prompt, type PromptLink, type PromptNode } from "../../../workflow/prompt.ts";
import { nodeTypes, toDocument } from "../../../workflow/read.ts";
import { describeFolders, ENCODER_FOLDERS } from "../../models/bases.ts";
import type { ModelFacts } from "../../models/facts.ts";
import { type FamilyName, familyOf } from "../../models/families.ts";
import { fitOf } from "../../models/fit.ts";
import { isGguf } from "../../models/read/reader.ts";
import type { FamilyPack } from "./family-packs.ts";

type Model = ModelFacts & { family: FamilyName };

export const nodesOf = (prompt: Prompt, classes: RegExp): [string, PromptNode][] =>
  Object.entries(prompt).filter(([, { class_type }]) => classes.test(class_type));

/** Takes a node out, and feeds what it fed from another output. */
export function replaceNode(prompt: Prompt, id: string, by: PromptLink): void {
  delete prompt[id];
  for (const { inputs } of Object.values(prompt))
    for (const [name, value] of Object.entries(inputs)) if (isLink(value) && value[0] === id) inputs[name] = by;
}

function setEverywhere(prompt: Prompt, settings: Record<string, unknown> = {}): void {
  for (const { inputs } of Object.values(prompt))
    for (const [name, value] of Object.entries(settings))
      if (name in inputs && !isLink(inputs[name])) inputs[name] = value;
}

function loaderOf({ folder, name }: ModelFacts): PromptNode {
  if (folder === "checkpoints") return { class_type: "CheckpointLoaderSimple", inputs: { ckpt_name: name } };
  if (isGguf(name)) return { class_type: "UnetLoaderGGUF", inputs: { unet_name: name } };
  return { class_type: "UNETLoader", inputs: { unet_name: name, weight_dtype: "default" } };
}

function closest(name: unknown, candidates: ModelFacts[]): ModelFacts | undefined {
  const [best] = nearest(
    String(name),
    candidates.map((each) => each.name),
  );
  return candidates.find((each) => each.name === best);
}

function putModel(prompt: Prompt, model: Model, installed: ModelFacts[]): void {
  const loaders = nodesOf(prompt, /^UNETLoader$/);
  if (loaders.length === 0) setEverywhere(prompt, { ckpt_name: model.name });
  for (const [id, { inputs }] of loaders) {
    // A pack with two experts takes this one for its own part, and for the other the likest that is installed.
    const noise = loaders.length > 1 && noiseOf(String(inputs.unet_name));
    const experts = installed.filter(
      (each) => each.family === model.family && each.variant === model.variant && noiseOf(each.name) === noise,
    );
    const chosen = noise ? closest(model.name, experts) : model;
    if (chosen) prompt[id] = loaderOf(chosen);
    if (model.folder !== "checkpoints" || noise) continue;
    if (model.holds?.includes("text_encoder"))
      for (const [clip] of nodesOf(prompt, /CLIPLoader$/)) replaceNode(prompt, clip, [id, 1]);
    const [vae, secondVae] = nodesOf(prompt, /^VAELoader$/);
    if (model.holds?.includes("vae") && vae && !secondVae) replaceNode(prompt, vae[0], [id, 2]);
  }
}

/** The pack's own file if it is installed and can fit, else the likest of those that `suit`. */
function partFor(
  own: unknown,
  installed: ModelFacts[],
  family: FamilyName,
  suits: (part: ModelFacts) => boolean,
): unknown {
  const name = matchChoice(
    String(own),
    installed.map((each) => each.name),
  );
  const kept = installed.find((each) => each.name === name && fitOf(each, family) !== "no");
  return (kept ?? closest(own, installed.filter(suits)))?.name ?? own;
}

async function putParts(prompt: Prompt, { family }: Model, context: Context): Promise<void> {
  const [encoders, vaes] = await Promise.all([
    describeFolders(ENCODER_FOLDERS, context),
    describeFolders(["vae"], context),
  ]);
  for (const [, node] of nodesOf(prompt, /^(Dual)?CLIPLoader$/)) {
    const inputs = Object.keys(node.inputs).filter((input) => input.startsWith("clip_name"));
    for (const [index, input] of inputs.entries()) {
      const wanted = familyOf(family).encoders[index];
      node.inputs[input] = partFor(
        node.inputs[input],
        encoders,
        family,
        ({ encoder }) => Boolean(wanted) && encoder === wanted,
      );
    }
    if (!inputs.some((input) => isGguf(String(node.inputs[input])))) continue;
    node.class_type += "GGUF";
    delete node.inputs.device;
  }
  // SD 3's VAE has the shapes of Flux's, and other colours.
  const suits = (vae: ModelFacts): boolean => fitOf(vae, family) === "yes" && !/sd.?3/i.test(vae.name);
  for (const [, { inputs }] of nodesOf(prompt, /^VAELoader$/))
    inputs.vae_name = partFor(inputs.vae_name, vaes, family, suits);
}

async function dropAbsentLoras(prompt: Prompt, settings: FamilyPack["withoutLora"], { comfy }: Context): Promise<void> {
  const installed = (await comfy.files.models("loras")) ?? [];
  for (const [id, { inputs }] of nodesOf(prompt, /^LoraLoaderModelOnly$/)) {
    if (matchChoice(String(inputs.lora_name), installed)) continue;
    replaceNode(prompt, id, inputs.model as PromptLink);
    setEverywhere(prompt, settings);
  }
}

/** `installed` are all the server's checkpoints and diffusion models. What has no stand-in keeps the pack's name. */
export async function refitPack(
  row: FamilyPack,
  model: Model,
  installed: ModelFacts[],
  context: Context,
): Promise<Prompt> {
  const file = parseFrom(`pack:${row.pack}`, (await readPack(row.pack)).workflow);
  const catalogue = await context.comfy.catalogue.of(nodeTypes(file));
  const { prompt } = compile(toDocument(file, catalogue), catalogue);
  putModel(prompt, model, installed);
  setEverywhere(prompt, row.settings);
  await putParts(prompt, model, context);
  if (row.withoutLora) await dropAbsentLoras(prompt, row.withoutLora, context);
  return prompt;
}
