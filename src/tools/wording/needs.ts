// What a workflow lacks on this server, for a reader and for a program.
import * as z from "zod";
import { formatBytes, lines, listSome, quote, quoteName } from "../../base/text.ts";
import { missingModels, missingNodePacks, type Needs } from "../../features/needs/find.ts";
import { type ModelNeed, modelPath } from "../../features/needs/models.ts";
import { type NodePackNeed, nodePackLabel } from "../../features/needs/node-packs.ts";
import type { Outline } from "../../workflow/outline/index.ts";

const text = z.string().optional();
const names = z.array(z.string());
const inactive = z.literal(true).optional();

export const needsSchema = z.object({
  missingTypes: names,
  packs: z.array(
    z.object({
      id: text,
      repository: text,
      version: text,
      state: z.enum(["installed", "missing", "named"]),
      types: names,
      rivals: names.optional(),
      inactive,
    }),
  ),
  unresolved: names,
  models: z.array(
    z.object({
      name: z.string(),
      folder: text,
      url: text,
      sha256: text,
      size: z.number().optional(),
      present: z.boolean(),
      inactive,
    }),
  ),
  inputs: z.array(z.object({ name: z.string(), kind: z.string() })),
  update: z.object({ has: text, savedWith: text, types: names }).optional(),
  publishedBytes: z.number().optional(),
}) satisfies z.ZodType<Needs>;

/** `12 GB`, or `at least 12 GB` if some sizes are unknown. */
export function totalSize(sizes: (number | undefined)[]): string {
  const known = sizes.filter((size) => size !== undefined);
  if (known.length === 0) return "size unknown";
  return (known.length < sizes.length ? "at least " : "") + formatBytes(known.reduce((sum, size) => sum + size, 0));
}

function describeModel(model: ModelNeed): string {
  const facts = [model.size && formatBytes(model.size), !model.url && "no link"].filter(Boolean);
  return modelPath(model) + (facts.length ? ` (${facts.join(", ")})` : "");
}

export function describeRivals({ rivals }: NodePackNeed): string | undefined {
  return rivals && `a guess: it could be ${listSome(rivals, 2, " or ")}`;
}

function describeNodePack(nodePack: NodePackNeed): string {
  const facts = [listSome(nodePack.types.map(quoteName), 2), describeRivals(nodePack)].filter(Boolean);
  return nodePackLabel(nodePack) + (facts.length ? ` (${facts.join("; ")})` : "");
}

export function listLine(label: string, items: string[], max = 10): string {
  return items.length ? `${label}: ${listSome(items, max)}` : "";
}

/** By class or model file, the groups that use it. */
type UsedIn = Outline["usedIn"];

/** A line's items, and the classes or model file that each stands for. */
type Lack = [text: string, names: string[]];

/** Each item once. Those that only one group needs come after its name. */
function listByGroup(label: string, items: Lack[], usedIn: UsedIn | undefined, max = 10): string {
  const groupOf = ([, names]: Lack): string | undefined => {
    const groups = new Set(names.flatMap((name) => usedIn?.get(name) ?? [undefined]));
    return groups.size === 1 ? [...groups][0] : undefined;
  };
  const byGroup = [...Map.groupBy(items, groupOf)].sort(
    ([a], [b]) => Number(a !== undefined) - Number(b !== undefined),
  );
  const shown = new Set(byGroup.flatMap(([, own]) => own).slice(0, max));
  const parts = byGroup.flatMap(([group, own]) => {
    const texts = own.filter((item) => shown.has(item)).map(([text]) => text);
    return texts.length ? (group === undefined ? "" : `for ${quote(group, 40)}, `) + texts.join(", ") : [];
  });
  return items.length
    ? `${label}: ${parts.join("; ")}${items.length > max ? `, and ${items.length - max} more` : ""}`
    : "";
}

/** What no download or node pack can mend. */
export function describeManualNeeds(
  { update, unresolved, inputs, packs }: Needs,
  unknown = "No pack was found for",
  usedIn?: UsedIn,
): string {
  const hints = packs.filter(({ state }) => state === "named").map(nodePackLabel);
  const lacks = update?.types.length ? `lacks the built-in ${listSome(update.types.map(quoteName), 5)}` : "is too old";
  return lines(
    update &&
      `Update ComfyUI: ${update.has ?? "this one"} ${lacks}${update.savedWith ? `; the workflow comes from ${update.savedWith}` : ""}.`,
    listByGroup(
      unknown,
      unresolved.map((type) => [quoteName(type), [type]]),
      usedIn,
    ),
    unresolved.length && listLine("The file also names these packs", hints),
    listLine(
      "Input files to supply",
      inputs.map(({ name }) => quoteName(name)),
    ),
  );
}

/** Empty when nothing lacks. `unknown` heads the node types whose node pack is not known. */
export function describeNeeds(needs: Needs, unknown?: string, usedIn?: UsedIn): string {
  const [packs, models] = [missingNodePacks(needs), missingModels(needs)];
  const sizes = models.map(({ size }) => size);
  const isPart = needs.models.some(({ present, inactive }) => present || inactive);
  const total =
    needs.publishedBytes && sizes.includes(undefined)
      ? `${isPart ? "up to" : "about"} ${formatBytes(needs.publishedBytes)}`
      : totalSize(sizes);
  return lines(
    listByGroup(
      "Missing packs",
      packs.map((pack) => [describeNodePack(pack), pack.types]),
      usedIn,
    ),
    listByGroup(
      `Missing models, ${total}`,
      models.map((model) => [describeModel(model), [model.name]]),
      usedIn,
    ),
    describeManualNeeds(needs, unknown, usedIn),
    describeInactive(needs, usedIn),
  );
}

export function describeInactive(needs: Needs, usedIn?: UsedIn): string {
  const packs = missingNodePacks(needs, true).filter(({ inactive }) => inactive);
  const models = missingModels(needs, true).filter(({ inactive }) => inactive);
  const lacks = [
    ...packs.map((pack): Lack => [nodePackLabel(pack), pack.types]),
    ...models.map((model): Lack => [modelPath(model), [model.name]]),
  ];
  return listByGroup("Only switched-off nodes lack", lacks, usedIn, usedIn ? 10 : 4);
}
