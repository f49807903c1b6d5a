// The LoRAs that a node loads.
import { isObject, type JsonObject } from "../../../base/json.ts";
import { LORA_ROWS } from "../../nodes/lora-rows.ts";
import { isModelFile, unwrap } from "../../validate/values.ts";
import { settingOf } from "../model-flow.ts";
import type { Change } from "../plan.ts";
import type { Wiring } from "../wiring.ts";

export interface Lora {
  name: string;
  strength: number;
  clipStrength: number;
}

export interface LoraRow {
  node: string;
  input: string;
  /** As the node has it, which may be without subfolder and extension. */
  name: string;
  isOn: boolean;
  /** What switches it on at these strengths. */
  changesFor(lora: Lora): Change[];
}

export const GROUP_ROW = /^(loras\.\d+\.)lora_name$/;

const change = (wiring: Wiring, node: string, input: string, value: unknown): Change[] =>
  input in wiring.node(node).inputs ? [{ slot: wiring.slot({ node, input }), value }] : [];

export const powerRow = ({ name, strength, clipStrength }: Lora): JsonObject => ({
  on: true,
  lora: name,
  strength,
  strengthTwo: clipStrength,
});

const managerName = (file: string): string => file.replaceAll("\\", "/").replace(/\.\w+$/, "");

export const managerRow = ({ name, strength, clipStrength }: Lora): JsonObject => ({
  name: managerName(name),
  strength,
  active: true,
  expanded: clipStrength !== strength,
  clipStrength,
});

export function managerRows(wiring: Wiring, node: string): JsonObject[] {
  const rows = unwrap(settingOf(wiring, node, "loras"));
  return Array.isArray(rows) ? rows.filter(isObject) : [];
}

function rowsAt(wiring: Wiring, node: string, input: string): LoraRow[] {
  const value = settingOf(wiring, node, input);
  const set = (field: string, to: unknown): Change[] => change(wiring, node, field, to);
  const shape = LORA_ROWS.get(wiring.node(node).class_type);
  if (shape?.ownList && shape.inputs.test(input)) {
    const rows = managerRows(wiring, node);
    return rows.map((row, index) => ({
      node,
      input,
      name: String(row.name),
      isOn: row.active === true && Number(row.strength) !== 0,
      changesFor: (lora) => set(input, rows.with(index, { ...row, ...managerRow(lora), name: row.name })),
    }));
  }
  if (shape && isObject(value) && typeof value.lora === "string") {
    const isOn = value.on === true && value.strength !== 0;
    return [{ node, input, name: value.lora, isOn, changesFor: (lora) => set(input, powerRow(lora)) }];
  }
  const group = GROUP_ROW.exec(input)?.[1];
  const field = group ? `${group}strength` : "strength_model";
  if (!isModelFile(value) || !(group || input === "lora_name") || !(field in wiring.node(node).inputs)) return [];
  const changesFor = (lora: Lora): Change[] => [
    ...set(field, lora.strength),
    ...set("strength_clip", lora.clipStrength),
    ...set("switch", "On"),
  ];
  const isOn = settingOf(wiring, node, field) !== 0 && settingOf(wiring, node, "switch") !== "Off";
  return [{ node, input, name: String(value), isOn, changesFor }];
}

/** Of the nodes that run. */
export function loraRows(wiring: Wiring): LoraRow[] {
  return wiring.ports.flatMap(({ node, input }) => (input.startsWith("lora") ? rowsAt(wiring, node, input) : []));
}
