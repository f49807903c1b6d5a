// Needs in words.
import { formatBytes, lines, listSome, quote } from "../../base/text.ts";
import { missingModels, missingNodePacks, type Needs } from "./find.ts";
import type { ModelNeed } from "./models.ts";
import { type NodePackNeed, nodePackLabel } from "./node-packs.ts";

/** A stranger's name, bare if it could not pass for our words. */
export function named(name: string): string {
  return /^[\w./+|@-]{1,120}$/.test(name) ? name : quote(name, 120);
}

export function modelPath({ folder, name }: { folder?: string; name: string }): string {
  return named([folder, name].filter(Boolean).join("/"));
}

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

function describePack(pack: NodePackNeed): string {
  const facts = [listSome(pack.types.map(named), 2), describeRivals(pack)].filter(Boolean);
  return nodePackLabel(pack) + (facts.length ? ` (${facts.join("; ")})` : "");
}

export function listLine(label: string, items: string[], max = 10): string {
  return items.length ? `${label}: ${listSome(items, max)}` : "";
}

/** What no download or pack can mend. */
export function describeManualNeeds({ update, unresolved, inputs, packs }: Needs): string {
  const hints = packs.filter(({ state }) => state === "named").map(nodePackLabel);
  const lacks = update?.types.length ? `lacks the built-in ${listSome(update.types.map(named), 5)}` : "is too old";
  return lines(
    update &&
      `Update ComfyUI: ${update.has ?? "this one"} ${lacks}${update.savedWith ? `; the workflow comes from ${update.savedWith}` : ""}.`,
    listLine("No pack was found for", unresolved.map(named)),
    unresolved.length && listLine("The file also names these packs", hints),
    listLine(
      "Input files to supply",
      inputs.map(({ name }) => named(name)),
    ),
  );
}

/** Empty when nothing lacks. `wholeSize` is that of all its models together, for when their own are unknown. */
export function describeNeeds(needs: Needs, wholeSize?: number): string {
  const [packs, models] = [missingNodePacks(needs), missingModels(needs)];
  const sizes = models.map(({ size }) => size);
  const isPart = needs.models.some(({ present, inactive }) => present || inactive);
  const total =
    wholeSize && sizes.includes(undefined)
      ? `${isPart ? "up to" : "about"} ${formatBytes(wholeSize)}`
      : totalSize(sizes);
  return lines(
    listLine("Missing packs", packs.map(describePack)),
    listLine(`Missing models, ${total}`, models.map(describeModel)),
    describeManualNeeds(needs),
    describeInactive(needs),
  );
}

export function describeInactive(needs: Needs): string {
  const packs = missingNodePacks(needs, true).filter(({ inactive }) => inactive);
  const models = missingModels(needs, true).filter(({ inactive }) => inactive);
  return listLine("Only switched-off nodes lack", [...packs.map(nodePackLabel), ...models.map(modelPath)], 4);
}
