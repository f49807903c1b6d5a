// What the browser scripts of well-known node packs do to their nodes' values.
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { choicesOf } from "../catalogue.ts";
import { followLoraTags, LORA_MANAGER_LOADERS } from "./lora-rows.ts";
import type { Quirk } from "./quirk.ts";
import type { Widget } from "./widget.ts";

const COVERED =
  /^(comfyui[-_])?(lora-manager|mxtoolkit|easy-use|essentials|custom-scripts|impact-pack|inspire-pack|tinyterranodes|videohelpersuite|rgthree-comfy|efficiency-nodes-comfyui|cg-use-everywhere)$/i;

/** Whether the compiler has been held to the editor's exports for the node pack in this folder. */
export function hasRulesFor(folder: string): boolean {
  return COVERED.test(folder);
}

/** An mxToolkit slider keeps its value in the node's properties. `suffix` ends their names on a slider of two axes. */
function slider(...axes: [axis: string, suffix: string][]): Quirk {
  return {
    fromProperties: (properties) =>
      Object.assign(
        {},
        ...axes.map(([axis, suffix]) => {
          const [saved, decimals] = [properties[`value${suffix}`], Number(properties[`decimals${suffix}`] ?? 0)];
          if (typeof saved !== "number") return {};
          const value = Math.round(saved * 10 ** decimals) / 10 ** decimals;
          return { [`${axis}i`]: Math.floor(value), [`${axis}f`]: value, [`isfloat${axis}`]: Number(decimals > 0) };
        }),
      ),
    toProperties: (values, properties, changed) =>
      Object.assign(
        {},
        ...axes.map(([axis, suffix]) => {
          const isFloat = Boolean(values[`isfloat${axis}`]);
          const name = [`${axis}i`, `${axis}f`].find((own) => own === changed) ?? axis + (isFloat ? "f" : "i");
          const value = Number(values[name]);
          const needed = Math.min(4, String(value).split(".")[1]?.length ?? 0);
          const kept = isFloat ? Number(properties[`decimals${suffix}`]) || 1 : 0;
          return { [`value${suffix}`]: value, [`decimals${suffix}`]: Math.max(needed, kept) };
        }),
      ),
  };
}

/** Widgets that repeat a property, whose name is theirs in camel case. */
function mirrored(names: string): Quirk {
  const pairs = names.split(" ").map((name) => [name, name.replace(/_(.)/g, (_, c) => c.toUpperCase())] as const);
  return {
    fromProperties: (properties) => Object.fromEntries(pairs.map(([name, key]) => [name, properties[key]])),
    toProperties: (values) => Object.fromEntries(pairs.map(([name, key]) => [key, values[name]])),
  };
}

/** Resolution Master also works out its scale factor anew on loading. */
function resolutionMaster(names: string): Quirk {
  const { fromProperties, toProperties } = mirrored(`${names} rescale_mode`);
  return {
    toProperties,
    fromProperties: (properties, { width, height }) => {
      const { rescaleMode: mode, upscaleValue, targetMegapixels, targetResolution } = properties;
      const pixels = mode === "megapixels" ? Number(targetMegapixels) * 1e6 : Number(targetResolution) ** 2 * (16 / 9);
      const scale = mode === "manual" ? Number(upscaleValue) : Math.sqrt(pixels / (Number(width) * Number(height)));
      return { ...fromProperties?.(properties, {}), rescale_value: Number.isFinite(scale) ? scale : undefined };
    },
  };
}

/** A menu that only inserts text into another widget is always sent as its heading. */
function resetInsertMenus(widgets: Widget[]): void {
  for (const widget of widgets) {
    const heading = widget.declared && choicesOf(widget.declared.spec)?.[0];
    if (/Select the .* to the text$/.test(String(heading))) widget.value = heading;
  }
}

/** Until 2025, Custom-Scripts saved a model's name together with its preview picture. */
function dropPreviews(widgets: Widget[]): void {
  for (const widget of widgets) if (isObject(widget.value) && widget.value.content) widget.value = widget.value.content;
}

/** -1, -2 and -3 ask for a random, next and previous seed; with no earlier run, all three are random. */
function markSpecialSeed(widgets: Widget[]): void {
  const seed = widgets.find(({ name }) => name === "seed" || name === "noise_seed");
  if (seed) seed.control = [-1, -2, -3].includes(Number(seed.value)) ? "randomize" : "fixed";
}

/** Easy-Use saves a table as JSON, and sends it as Markdown with even columns. */
function tableAsMarkdown(saved: unknown): unknown {
  let table: JsonObject;
  try {
    table = parseJson(String(saved)) as JsonObject;
  } catch {
    return saved;
  }
  if (table?.mode !== "table" || !Array.isArray(table.headers) || !Array.isArray(table.rows))
    return table?.markdown ?? saved;
  const rows: unknown[][] = [table.headers, ...table.rows];
  const cell = (row: unknown[], column: number): string => String(row?.[column] ?? "");
  const widths = table.headers.map((_, at) => rows.reduce((most, row) => Math.max(most, cell(row, at).length), 3));
  const line = (row: unknown[]): string => `| ${widths.map((width, at) => cell(row, at).padEnd(width)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  return rows.toSpliced(1, 0, rule).map(line).join("\n");
}

const WILDCARD_NODES = ["ImpactWildcardProcessor", "ImpactWildcardEncode", "WildcardEncode //Inspire"];

/** In populate mode the server writes over `populated_text`, so setting that text also fixes it. */
const keepPopulatedText: Quirk["follow"] = (changed, _value, { mode }) =>
  changed === "populated_text" ? { mode: typeof mode === "boolean" ? false : "fixed" } : {};

/** Its script sends the server a list of the other nodes' widgets. Without that list the node does nothing. */
function overruling(...overrules: string[]): Quirk {
  return { overrules, needsScript: () => "sets values in other nodes, through its pack's script" };
}

export const PACK_ROWS: [types: string[], quirk: Quirk][] = [
  [LORA_MANAGER_LOADERS, { follow: followLoraTags }],
  [["TriggerWord Toggle (LoraManager)"], { extras: ["toggle_trigger_words", "orinalMessage"] }],
  [["Save Image (LoraManager)"], { expandsPrefix: true }],
  [["Power Puter (rgthree)"], { extras: ["outputs", "code"] }],
  [["Power Primitive (rgthree)"], { extras: ["type", "value"] }],
  [["VHS_BatchManager"], { extras: ["count"] }],
  [["mxSlider"], slider(["X", ""])],
  [["mxSlider2D"], slider(["X", "X"], ["Y", "Y"])],
  [
    ["ResolutionMaster"],
    resolutionMaster(
      "auto_fit_on_change auto_resize_on_change auto_snap_on_change smart_fit use_custom_calc preserve_scaling_ratio selected_category snap_value upscale_value target_resolution target_megapixels",
    ),
  ],
  [
    ["easy sliderControl"],
    {
      extras: ["values"],
      fromProperties: ({ values }) => ({
        values: Array.isArray(values) && values.length > 0 ? values.join() : undefined,
      }),
      toProperties: ({ values }) => (typeof values === "string" ? { values: values.split(",") } : {}),
    },
  ],
  [["easy tableEditor"], { send: tableAsMarkdown }],
  [["easy prompt", "easy wildcards", "easy wildcardsMatrix", "MakeBasicPipe //Inspire"], { adjust: resetInsertMenus }],
  [
    "ToDetailerPipe ToDetailerPipeSDXL EditDetailerPipe EditDetailerPipeSDXL BasicPipeToDetailerPipe BasicPipeToDetailerPipeSDXL".split(
      " ",
    ),
    { adjust: resetInsertMenus },
  ],
  [
    "imageSave fullkSampler kSampler kSamplerTiled kSamplerInpainting kSamplerDownscaleUnet kSamplerSDTurbo detailerFix"
      .split(" ")
      .map((name) => `easy ${name}`),
    { expandsPrefix: true },
  ],
  [["GlobalSeed //Inspire"], overruling("seed", "noise_seed")],
  [["easy globalSeed"], overruling("seed", "noise_seed", "seed_num")],
  [["GlobalSampler //Inspire"], overruling("sampler_name", "scheduler")],
  [["PresetText|pysssss"], { role: "inert", keptInBrowser: "its presets" }],
  [
    ["Repeater|pysssss"],
    {
      needsScript: ({ output, node_mode }) =>
        (output === "multi" || node_mode === "create") && "has its pack's script copy or rewire nodes",
    },
  ],
  [WILDCARD_NODES, { adjust: resetInsertMenus, follow: keepPopulatedText }],
  [["LoraLoader|pysssss", "CheckpointLoader|pysssss"], { adjust: dropPreviews }],
  [
    ["Seed (rgthree)", "KSampler (Efficient)", "KSampler Adv. (Efficient)", "KSampler SDXL (Eff.)"],
    { adjust: markSpecialSeed },
  ],
];
