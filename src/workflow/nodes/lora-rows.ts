// Nodes that keep their LoRAs in objects, where no definition lists the files.
import { isObject, type JsonObject } from "../../base/json.ts";

/** The keys of one row. */
export interface RowShape {
  /** The inputs that hold a row, or a list of rows. */
  inputs: RegExp;
  name: string;
  on: string;
  strength: string;
  clipStrength: string;
  /** The node pack keeps its own list of files, which may reach further than ComfyUI's, and names them without extension. */
  ownList?: true;
}

const LORA_MANAGER: RowShape = {
  inputs: /^loras$/,
  name: "name",
  on: "active",
  strength: "strength",
  clipStrength: "clipStrength",
  ownList: true,
};

export const LORA_MANAGER_LOADERS = ["Lora Loader", "Lora Stacker", "WanVideo Lora Select", "Create Hook LoRA"].map(
  (name) => `${name} (LoraManager)`,
);

export const LORA_ROWS: ReadonlyMap<string, RowShape> = new Map([
  [
    "Power Lora Loader (rgthree)",
    { inputs: /^lora_\d+$/, name: "lora", on: "on", strength: "strength", clipStrength: "strengthTwo" },
  ],
  ...LORA_MANAGER_LOADERS.map((type) => [type, LORA_MANAGER] as const),
]);

/** The rows of an input's value that load a file. */
export function loraRowsIn(type: string, input: string, value: unknown): JsonObject[] {
  const shape = LORA_ROWS.get(type);
  if (!shape?.inputs.test(input)) return [];
  const rows = [value].flat().filter(isObject);
  return rows.filter((row) => row[shape.on] && typeof row[shape.name] === "string" && row[shape.name] !== "None");
}

const TAG = /<lora:([^:<>]+)(?::([-\d.]+))?(?::([-\d.]+))?>/g;

/** LoRA Manager loads its rows, and rebuilds them from the `<lora:name:1>` tags of its text. Each follows the other. */
export function followLoraTags(changed: string, value: unknown, before: JsonObject): JsonObject {
  const tags = (text: unknown): RegExpExecArray[] => [...String(text).matchAll(TAG)];
  const rowsOf = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);
  if (changed === "text") {
    const loras = tags(value).map(([tag, name, strength = 1, clip = strength]) => {
      const old = rowsOf(before.loras).find((row) => row.name === name);
      if (old && String(before.text).includes(tag)) return old;
      return { ...old, name, strength: Number(strength), active: true, clipStrength: Number(clip) };
    });
    return { loras };
  }
  if (changed !== "loras") return {};
  const said = tags(before.text).map(([, name, strength]) => `${name}:${Number(strength)}`);
  const held = rowsOf(value).map(({ name, strength }) => `${name}:${strength}`);
  return said.join() === held.join() ? {} : { text: held.map((tag) => `<lora:${tag}>`).join(" ") };
}
