// What the editor's own scripts, and those of well-known node packs, do that `/object_info` does not tell.

import { isObject } from "../../base/json.ts";
import type { GraphNode } from "../document.ts";
import { PACK_ROWS } from "./pack-quirks.ts";
import type { Quirk } from "./quirk.ts";
import { CONTROL_NAME, controlOf, type Widget } from "./widget.ts";

function named(...names: string[]): Quirk["widgets"] {
  return (_node, values) => names.map((name, index) => ({ name, index, value: values[index] }));
}

function primitiveWidgets(node: GraphNode, [value, control]: unknown[]): Widget[] {
  const widget: Widget = { name: "value", index: 0, value, label: node.title };
  if (control === undefined) return [widget];
  return [
    { ...widget, control: controlOf(control) },
    { name: CONTROL_NAME, index: 1, value: control, editorOnly: true },
  ];
}

function customComboWidgets(node: GraphNode, values: unknown[]): Widget[] {
  const saved = Object.entries(node.widgets_values_named ?? {});
  if (saved.length > 0) return saved.map(([name, value], index) => ({ name, value, index }));
  return values.map((value, index) => ({ name: ["choice", "index"][index] ?? `option${index - 1}`, value, index }));
}

function loraRows(node: GraphNode, values: unknown[]): Widget[] {
  const separate = node.properties?.["Show Strengths"] === "Separate Model & Clip";
  let count = 0;
  return values.flatMap((row, index) => {
    if (!isObject(row) || row.lora === undefined) return [];
    const { strengthTwo, ...shared } = row;
    return { name: `lora_${++count}`, index, value: separate ? { ...shared, strengthTwo: strengthTwo ?? 1 } : shared };
  });
}

/** VideoHelperSuite once saved an array in this order, a `force_size` for the size, and `save_image`. */
function videoHelperValues(order: string): Quirk["upgrade"] {
  const names = order.split(" ");
  return (saved) => {
    if (Array.isArray(saved) && saved.length < names.length) return undefined;
    const values = Array.isArray(saved) ? Object.fromEntries(names.map((name, i) => [name, saved[i]])) : saved;
    const { force_size: size, save_image, ...kept } = values;
    if (save_image !== undefined) kept.save_output ??= save_image;
    if (typeof size !== "string") return kept;
    const [width, height] = size.split("x").map((side) => Number.parseInt(side, 10) || 0);
    if (height !== undefined) return { ...kept, custom_width: width, custom_height: height };
    if (size === "Disabled" || size === "Custom Height") kept.custom_width = 0;
    if (size === "Disabled" || size === "Custom Width") kept.custom_height = 0;
    return kept;
  };
}

function dropSamplerPrefix(widgets: Widget[]): void {
  const sampler = widgets.find(({ name }) => name === "sampler_name");
  if (typeof sampler?.value === "string" && sampler.value.startsWith("sample_")) sampler.value = sampler.value.slice(7);
}

const rgthree = (...names: string[]): string[] => names.map((name) => `${name} (rgthree)`);

const ROWS: [types: string[], quirk: Quirk][] = [
  [["Reroute", "mxReroute", ...rgthree("Reroute")], { role: "reroute" }],
  [["PrimitiveNode"], { role: "primitive", widgets: primitiveWidgets }],
  [["SetNode", "easy setNode"], { role: "set", widgets: named("name") }],
  [["GetNode", "easy getNode"], { role: "get", widgets: named("name") }],
  [["Note", "MarkdownNote", "Note Plus (mtb)"], { role: "inert", widgets: named("text") }],
  [
    ["easy bookmark", ...rgthree("Label", "Bookmark", "Node Collector", "Node Combiner", "Fast Actions Button")],
    { role: "inert" },
  ],
  [rgthree("Fast Muter", "Fast Bypasser", "Fast Groups Muter", "Fast Groups Bypasser"), { role: "inert" }],
  [rgthree("Mute / Bypass Relay", "Mute / Bypass Repeater", "Random Unmuter"), { role: "inert" }],
  [["KSampler", "KSamplerAdvanced"], { adjust: dropSamplerPrefix }],
  [["CustomCombo"], { widgets: customComboWidgets }],
  [rgthree("Power Lora Loader"), { widgets: loraRows }],
  [
    ["VHS_VideoCombine"],
    {
      expandsPrefix: true,
      upgrade: videoHelperValues("frame_rate loop_count filename_prefix format pingpong save_image"),
    },
  ],
  [
    ["VHS_LoadVideo", "VHS_LoadVideoPath"],
    { upgrade: videoHelperValues("video force_rate force_size frame_load_cap skip_first_frames select_every_nth") },
  ],
  [
    ["VHS_LoadImages"],
    { upgrade: videoHelperValues("directory upload image_load_cap skip_first_images select_every_nth") },
  ],
  [["SaveImage", "SaveImageAdvanced", "SaveSVGNode", "SaveAnimatedWEBP", "SaveAnimatedPNG"], { expandsPrefix: true }],
  [
    ["SaveVideo", "SaveWEBM", "SaveAudio", "SaveAudioMP3", "SaveAudioOpus", "SaveAudioAdvanced"],
    { expandsPrefix: true },
  ],
  [["SaveGLB", "Save3DAdvanced", "SaveGaussianSplat", "SavePointCloud"], { expandsPrefix: true }],
  [["SaveLatent", "CLIPSave", "VAESave", "ModelSave", "LoraSave"], { expandsPrefix: true }],
];

export const QUIRKS: ReadonlyMap<string, Quirk> = new Map(
  [...ROWS, ...PACK_ROWS].flatMap(([types, quirk]) => types.map((type) => [type, quirk] as const)),
);

/** What marks a node that came from an API prompt, whose values are sent as they stand. */
export interface Lifted {
  /** Widgets that the prompt left out. They stay out until they are given a value of their own. */
  omitted: string[];
  /** Its text has been escaped for the editor, and so is expanded like any other. */
  escaped?: boolean;
}

export const LIFTED_PROPERTY = "fromApiPrompt";

export function liftedOf(node: GraphNode): Lifted | undefined {
  const mark = node.properties?.[LIFTED_PROPERTY];
  return isObject(mark) && Array.isArray(mark.omitted) ? (mark as unknown as Lifted) : undefined;
}

export function quirkOf(node: GraphNode): Quirk | undefined {
  const quirk = QUIRKS.get(node.type);
  return quirk && liftedOf(node) ? undefined : quirk;
}
