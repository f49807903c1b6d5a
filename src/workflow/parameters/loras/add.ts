// Puts LoRAs on a workflow's models: into a stack node where there is one, and else through new loaders.
import { Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import { installedLoras } from "../../models.ts";
import type { Problem } from "../../problem.ts";
import type { Draft } from "../draft.ts";
import { distinctRoots, feedsOf, type ModelFile, type Root, rootsOf, trailOf } from "../model-flow.ts";
import { write } from "../overrides.ts";
import { overrideProblem } from "../requests.ts";
import { keyOf, type Wiring } from "../wiring.ts";
import { LORAS_KEY, type LoraRequest, loraFile, readLoras, stemOf } from "./request.ts";
import { type Lora, type LoraRow, loraRows } from "./rows.ts";
import { allowClipStrength, STACKS } from "./stacks.ts";

const [WITH_CLIP, MODEL_ONLY] = ["LoraLoader", "LoraLoaderModelOnly"];
export const LORA_CLASSES = [WITH_CLIP, MODEL_ONLY];

/** Whether a LoRA's shapes suit a model; undefined where that is not known. */
export type LoraFits = (lora: string, model: ModelFile) => Promise<boolean | undefined>;

export interface AddedLoras {
  applied: { key: string; value: unknown; targets: string[] }[];
  problems: Problem[];
}

/** Wan 2.2 has a model for the noisy steps and one for the rest, and only names tell them, or their LoRAs, apart. */
export function noiseOf(file = ""): string | undefined {
  const words = stemOf(file)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase();
  const found = new Set(
    Array.from(words.matchAll(/(?<![a-z])(?:(h)igh|(l)ow|([hl])n)(?:noise)?(?![a-z])/g), (match) =>
      match.slice(1).join(""),
    ),
  );
  return found.size === 1 ? (found.has("h") ? "high" : "low") : undefined;
}

async function modelsFor({ name, on }: LoraRequest, roots: Root[], fits?: LoraFits): Promise<Root[]> {
  if (on) {
    const named = roots.filter(({ output, file }) => output[0] === on || noiseOf(file?.name) === on.toLowerCase());
    if (named.length) return named;
    const known = roots.map(({ output, file }) => `@${output[0]} (${quote(file?.name ?? "no file")})`);
    throw new Refusal("not_found", `names the model @${on}. This workflow has ${known.join(", ")}.`);
  }
  if (roots.length === 1) return roots;
  const verdicts = await Promise.all(roots.map(({ file }) => file && fits?.(name, file)));
  const possible = roots.filter(({ file }, index) => verdicts[index] ?? !/refiner/i.test(file?.name ?? ""));
  const alike = possible.filter(({ file }) => noiseOf(name) && noiseOf(file?.name) === noiseOf(name));
  // With none possible it goes on all, and the check before a run says why it does not fit.
  return [alike, possible].find((list) => list.length) ?? roots;
}

const comesFrom = (wiring: Wiring, id: string, { output }: Root): boolean =>
  trailOf(wiring, id, "MODEL").has(output[0]);

function rowOf(wiring: Wiring, name: string, root: Root): LoraRow | undefined {
  const choices = installedLoras(wiring.catalogue) ?? [];
  const rows = loraRows(wiring).filter(
    (row) => loraFile(row.name, choices) === name && comesFrom(wiring, row.node, root),
  );
  return rows.find(({ isOn }) => isOn) ?? rows[0];
}

/** A stack that this model alone passes, on its way to everything that samples with it. */
function stackOn(wiring: Wiring, root: Root): string | undefined {
  const users = [...wiring.active].filter((id) => feedsOf(wiring, id, "MODEL").length && comesFrom(wiring, id, root));
  const samplers = users.filter((id) => !wiring.gives(id, "MODEL", "SIGMAS", "*", "COMFY_MATCHTYPE_V3"));
  return users.find(
    (id) =>
      Object.hasOwn(STACKS, wiring.node(id).class_type) &&
      rootsOf(wiring, [id]).length === 1 &&
      samplers.every((sampler) => trailOf(wiring, sampler, "MODEL").has(id)),
  );
}

/** The model's own text encoder, or the only one of a workflow with one model, if it is in the same graph. */
function clipFor(wiring: Wiring, { output: [id] }: Root): Root | undefined {
  const clips = distinctRoots(wiring, "CLIP");
  const graphOf = (node: string): string => node.replace(/[^:]*$/, "");
  const isOnly = clips.length === 1 && distinctRoots(wiring).length === 1;
  return clips.find(
    ({ output: [from] }) =>
      from === id || (isOnly && graphOf(from) === graphOf(id) && !wiring.upstream([from]).has(id)),
  );
}

function addLoader(draft: Draft, root: Root, { name, strength, clipStrength }: Lora): void {
  const clip = clipFor(draft.wiring, root);
  draft.splice({
    output: root.output,
    type: clip ? WITH_CLIP : MODEL_ONLY,
    values: { lora_name: name, strength_model: strength, ...(clip && { strength_clip: clipStrength }) },
    through: "model",
    second: clip && { output: clip.output, through: "clip" },
  });
}

/** Gives the key of the input that now names it. */
function put(draft: Draft, root: Root, request: LoraRequest): string {
  const { wiring } = draft;
  const { name, strength = 1, clipStrength = strength } = request;
  const lora = { name, strength, clipStrength };
  const row = rowOf(wiring, name, root);
  const stack = stackOn(wiring, root);
  const holder = row?.node ?? stack;
  if (holder && clipStrength !== strength) allowClipStrength(draft, holder);
  // One that is there already takes the new strength, since twice is never meant.
  if (row) write(draft, wiring, row.isOn && request.strength === undefined ? [] : row.changesFor(lora));
  else if (stack) STACKS[wiring.node(stack).class_type]?.(draft, stack, lora);
  // A stack whose rows come by a link takes none of ours.
  if (!rowOf(draft.wiring, name, root)) addLoader(draft, root, lora);
  const placed = rowOf(draft.wiring, name, root);
  if (placed && (placed.isOn || strength === 0)) return keyOf(placed);
  throw new Refusal("unsupported", `could not put ${quote(name)} on the model of node ${root.output[0]}.`);
}

/** `asked` has what each override names: the value of `loras`, or a prompt's tags. */
export async function addLoras(draft: Draft, asked: Record<string, unknown>, fits?: LoraFits): Promise<AddedLoras> {
  const added: AddedLoras = { applied: [], problems: [] };
  for (const [key, value] of Object.entries(asked)) {
    try {
      const requests = readLoras(value, installedLoras(draft.view.catalogue) ?? []);
      const roots = distinctRoots(draft.wiring);
      if (requests.length && roots.length === 0)
        throw new Refusal(
          "unsupported",
          "has no MODEL link to go on: this workflow loads no model, or keeps it inside a node pack's own pipe.",
        );
      for (const request of requests) {
        const targets = (await modelsFor(request, roots, fits)).map((root) => put(draft, root, request));
        const spelt = [request.name, request.strength, request.clipStrength].filter((part) => part !== undefined);
        added.applied.push({ key: LORAS_KEY, value: spelt.join(":"), targets });
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      added.problems.push(overrideProblem("invalid_override", key, error.message));
    }
  }
  return added;
}
