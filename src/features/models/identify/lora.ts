// Which families a LoRA can change, from the layers that it names and their sizes.
import type { Header } from "../../../media/weights/header.ts";
import { FAMILIES, type FamilyName, type LayerRow } from "../families.ts";

interface Layer {
  in?: number;
  out?: number;
}

/** The tensors that make up a layer's change: LoRA's two in each trainer's spelling, LoHa's and LoKr's. */
const PART =
  /[._](?:lora[._](?:linear_layer\.)?(down|up|A|B)(?:\.default)?(?:\.weight)?|hada_w1_([ab])|lokr_(w[12])(?:_([ab]))?)$/;
const WRAPPERS =
  /^(?:(?:base_model_model|model|diffusion_model|transformer(?!_blocks)|unet|lora_unet|lora_transformer|lycoris)_+)+/;
const BLOCK_NUMBER = /(?<=(?:blocks?|layers|refiner|attentions)_)\d+/g;

function layersOf({ tensors }: Header): Map<string, Layer> {
  const layers = new Map<string, Layer>();
  for (const [name, { shape }] of tensors) {
    const part = PART.exec(name);
    if (!part) continue;
    const [, side, half, factor, factorHalf] = part;
    const [key, [rows, columns]] = [name.slice(0, part.index), shape];
    const layer = layers.get(key) ?? {};
    layers.set(key, layer);
    if (factor) {
      // LoKr's sizes are products of two factors'.
      const find = (which: string, end: string) =>
        (tensors.get(`${key}.lokr_${which}`) ?? tensors.get(`${key}.lokr_${which}_${end}`))?.shape[end === "a" ? 0 : 1];
      const product = (end: string) => (find("w1", end) ?? 0) * (find("w2", end) ?? 0) || undefined;
      if (factor === "w1" && factorHalf !== "b") Object.assign(layer, { out: product("a"), in: product("b") });
    } else if (side === "down" || side === "A" || half === "b") layer.in = columns;
    else layer.out = rows;
  }
  return layers;
}

/** The same names come in every LoRA of a family. */
const rowsByLayer = new Map<string, (LayerRow | undefined)[]>();
const MOST_NAMES_KEPT = 50_000;

/** For each family in turn, its row for this layer, if it has the layer. */
function rowsFor(layer: string): (LayerRow | undefined)[] {
  let rows = rowsByLayer.get(layer);
  if (rows) return rows;
  const numbered = layer.slice(0, 200).replaceAll(".", "_").replace(WRAPPERS, "");
  const [name, block] = [numbered.replace(BLOCK_NUMBER, "N"), Number(numbered.match(BLOCK_NUMBER)?.[0] ?? 0)];
  rows = FAMILIES.map(({ layers, depth }) => {
    const [, blocks = Infinity] = depth?.find(([names]) => names.test(name)) ?? [];
    return block < blocks ? layers.find(([names]) => names.test(name)) : undefined;
  });
  if (rowsByLayer.size < MOST_NAMES_KEPT) rowsByLayer.set(layer, rows);
  return rows;
}

const allows = (sizes: number[] | undefined, size: number | undefined): boolean =>
  !sizes || size === undefined || sizes.includes(size);

/**
 * `possible` has each family with some of its layers, and none in another size. `fits` are those with the most.
 * Undefined if it is no LoRA.
 */
export function loraFamilies(header: Header): { possible: FamilyName[]; fits: FamilyName[] } | undefined {
  const layers = layersOf(header);
  if (layers.size === 0) return undefined;
  const scores = FAMILIES.map(() => 0);
  for (const [name, layer] of layers) {
    if (layer.in === undefined) continue;
    rowsFor(name).forEach((row, index) => {
      if (!row) return;
      const agrees = allows(row[1].in, layer.in) && allows(row[1].out, layer.out);
      scores[index] = agrees ? (scores[index] ?? 0) + 1 : -Infinity;
    });
  }
  const scoring = (least: number): FamilyName[] =>
    FAMILIES.filter((_, index) => (scores[index] ?? 0) >= least).map(({ name }) => name);
  return { possible: scoring(1), fits: scoring(Math.max(1, ...scores)) };
}
