// A class's inputs in the order the editor lays them out, and which of them it shows as widgets.
import { isObject } from "../../base/json.ts";
import {
  choicesOf,
  type InputGroups,
  type InputOptions,
  type InputSpec,
  type NodeDef,
  typeName,
} from "../catalogue.ts";

export const DYNAMIC_COMBO = "COMFY_DYNAMICCOMBO_V3";
/** Rows of like fields. Its widget holds their number and is not sent; the fields are named as in `loras.0.strength`. */
export const DYNAMIC_GROUP = "COMFY_DYNAMICGROUP_V3";
/** The editor allows no more. */
const MAX_ROWS = 256;

interface WidgetKind {
  /** The value of a widget whose definition gives no default. */
  blank?: unknown;
  /** It takes no place in `widgets_values`. */
  unsaved?: boolean;
  /** Values of its buttons, which are saved before its own. */
  buttons?: unknown[];
  /** Names of the numbers that are saved after it and repeat its parts. */
  parts?: string[];
  /** The start of the name of an object that LoRA Manager saves before it. */
  lead?: string;
  /** What a browser has to do to give it a value. */
  madeBy?: string;
}

const AUTOCOMPLETED: WidgetKind = { blank: "", lead: "__lm_autocomplete_meta_" };

const WIDGET_KINDS = new Map<string, WidgetKind>([
  ["INT", { blank: 0 }],
  ["INT:seed", { blank: 0 }],
  ["FLOAT", { blank: 0 }],
  ["BOOLEAN", { blank: false }],
  ["STRING", { blank: "" }],
  ["MARKDOWN", { blank: "" }],
  ["TEXTAREA", { blank: "" }],
  ["COMBO", {}],
  [DYNAMIC_COMBO, {}],
  [DYNAMIC_GROUP, {}],
  ["AUTOCOMPLETE_TEXT_LORAS", AUTOCOMPLETED],
  ["AUTOCOMPLETE_TEXT_PROMPT", AUTOCOMPLETED],
  ["LORAS", { blank: [] }],
  ["COLOR", { blank: "#000000" }],
  ["COLORS", { blank: [] }],
  ["BOUNDING_BOX", { blank: { x: 0, y: 0, width: 512, height: 512 }, parts: ["x", "y", "width", "height"] }],
  ["BOUNDING_BOXES", { blank: [] }],
  ["CURVE", { blank: { points: [0, 1].map((n) => [n, n]), interpolation: "monotone_cubic" } }],
  ["RANGE", { blank: { min: 0, max: 1 } }],
  ["CHART", { blank: {} }],
  ["GALLERIA", { blank: [] }],
  ["COMPOSITOR", { blank: {} }],
  ["VIDEO_EDIT", { blank: {} }],
  ["VIDEO_CONCAT", { blank: { order: [] } }],
  ["LIGHT_INFO_PREVIEW", { blank: [] }],
  ["IMAGECOMPARE", { blank: ["", ""], unsaved: true }],
  ["RESOLUTION_PREVIEW", { unsaved: true }],
  ["VHSTIMESTAMP", { blank: 0 }],
  ["LOAD_3D", { blank: "", buttons: ["upload3dmodel", "uploadExtraResources", "clear"], madeBy: "render its 3D view" }],
  ["WEBCAM", { blank: "", madeBy: "take its webcam picture" }],
  ["PAINTER", { blank: "", madeBy: "paint its mask" }],
  ["AUDIO_RECORD", { blank: "", madeBy: "record its sound" }],
]);

export interface Declared {
  /** The name in a prompt: dotted inside a dynamic combo. */
  name: string;
  type: string;
  spec: InputSpec;
  options: InputOptions;
  optional: boolean;
  /** Set when its type has a widget, even if `socketOnly` keeps that widget off the node. */
  kind?: WidgetKind;
  socketOnly: boolean;
  /** A control mode is saved after its value. */
  controlled: boolean;
  /** The further inputs that each choice brings. */
  branches?: Map<unknown, Declared[]>;
}

function declare(name: string, spec: InputSpec, optional: boolean): Declared {
  const type = typeName(spec[0]);
  const options = isObject(spec[1]) ? spec[1] : {};
  const seed = type === "INT:seed" || (type === "INT" && (name === "seed" || name === "noise_seed"));
  return {
    name,
    type,
    spec,
    options,
    optional,
    kind: WIDGET_KINDS.get(options.widgetType as string) ?? WIDGET_KINDS.get(type),
    socketOnly: Boolean(options.forceInput || (optional && options.defaultInput)),
    controlled: Boolean(options.control_after_generate ?? seed),
    branches: branchesOf(name, type, options),
  };
}

/** The numbers of rows that a dynamic group can have. */
export function rowCounts({ min = 0, max = MAX_ROWS }: InputOptions = {}): number[] {
  return Array.from({ length: Math.min(Number(max), MAX_ROWS) + 1 }, (_, count) => count).slice(Number(min));
}

/** The number of rows that these prompt keys call for, within the group's limits. */
export function rowsNamed({ name, options }: Declared, values: object): number {
  const rows = Object.keys(values).map((key) => key.startsWith(`${name}.`) && parseInt(key.slice(name.length + 1), 10));
  const counts = rowCounts(options);
  return counts.find((count) => !rows.some((row) => row !== false && row >= count)) ?? counts.at(-1) ?? 0;
}

/** A dynamic input of a kind that came after this code. */
export function isUnknownKind({ type }: Declared): boolean {
  return (
    type.startsWith("COMFY_") &&
    /^COMFY_(?!(DYNAMICCOMBO|DYNAMICGROUP|AUTOGROW|MATCHTYPE|MULTITYPED)_V3$)\w+_V\d+$/.test(type)
  );
}

function branchesOf(name: string, type: string, given: InputOptions): Declared["branches"] {
  const { options, formats, template } = given;
  if (type === DYNAMIC_GROUP) {
    const counts = rowCounts(given);
    const rows = Array.from({ length: counts.at(-1) ?? 0 }, (_, row) =>
      declareAll(template as InputGroups, `${name}.${row}.`),
    );
    return new Map(counts.map((count) => [count, rows.slice(0, count).flat()]));
  }
  if (type === DYNAMIC_COMBO) {
    const branches = (options ?? []) as { key: unknown; inputs: InputGroups }[];
    return new Map(branches.map(({ key, inputs }) => [key, declareAll(inputs, `${name}.`)]));
  }
  if (!isObject(formats)) return undefined;
  // VideoHelperSuite lists the settings of each video format as [name, type, options].
  const rows = Object.entries(formats).filter((row): row is [string, [string, ...InputSpec][]] =>
    Array.isArray(row[1]),
  );
  return new Map(rows.map(([format, inputs]) => [format, inputs.map(([key, ...spec]) => declare(key, spec, true))]));
}

function declareAll(groups: InputGroups | undefined, prefix: string, order?: NodeDef["input_order"]): Declared[] {
  return (["required", "optional"] as const).flatMap((group) => {
    const specs = groups?.[group] ?? {};
    return [...new Set([...(order?.[group] ?? []), ...Object.keys(specs)])].flatMap((name) => {
      const spec = specs[name];
      return spec ? declare(prefix + name, spec, group === "optional") : [];
    });
  });
}

const cache = new WeakMap<NodeDef, Declared[]>();

/** The class's own inputs, without those that a choice brings. */
export function declaredInputs(def: NodeDef): Declared[] {
  let declared = cache.get(def);
  if (!declared) {
    declared = declareAll(def.input, "", def.input_order);
    cache.set(def, declared);
  }
  return declared;
}

export function defaultOf({ type, spec, options, kind, branches }: Declared): unknown {
  if (type === DYNAMIC_COMBO || type === DYNAMIC_GROUP) return branches?.keys().next().value;
  if (options.multi_select) return options.default ?? [];
  if (type === "COMBO") return options.default || choicesOf(spec)?.[0];
  return options.default ?? kind?.blank;
}
