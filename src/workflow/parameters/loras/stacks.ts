// Nodes that hold a list of LoRAs, and how each is given one more.
import { isObject, type JsonObject } from "../../../base/json.ts";
import type { InputGroups } from "../../catalogue.ts";
import type { GraphNode } from "../../document.ts";
import { liftedOf } from "../../nodes/quirks.ts";
import type { Change } from "../plan.ts";
import type { Wiring } from "../wiring.ts";
import { change, GROUP_ROW, type Lora, managerName, managerRow, managerRows, powerRow } from "./rows.ts";

const SEPARATE = "Separate Model & Clip";

/** One such node, and the ways to change it. */
export interface StackNode {
  id: string;
  wiring: Wiring;
  set(changes: Change[]): void;
  /** For widgets that the node does not have yet. */
  edit(change: (node: GraphNode) => void): void;
}

function addToPowerLoader({ id, wiring, edit }: StackNode, lora: Lora): void {
  const numbers = Object.keys(wiring.node(id).inputs).map((input) => Number(/^lora_(\d+)$/.exec(input)?.[1] ?? 0));
  edit((node) => {
    const row = powerRow(lora);
    if (node.widgets_values_named) node.widgets_values_named[`lora_${Math.max(0, ...numbers) + 1}`] = row;
    if (liftedOf(node)) return;
    const values = Array.isArray(node.widgets_values) ? node.widgets_values : [];
    const last = values.findLastIndex((value) => isObject(value) && ("lora" in value || "type" in value));
    node.widgets_values = values.toSpliced(last + 1, 0, row);
    if (row.strengthTwo === null || node.properties?.["Show Strengths"] === SEPARATE) return;
    // Each row has a second strength from now on, which would otherwise be 1.
    for (const other of values) if (isObject(other) && "lora" in other) other.strengthTwo = other.strength;
    node.properties = { ...node.properties, "Show Strengths": SEPARATE };
  });
}

function addToManagerLoader({ id, wiring, set }: StackNode, lora: Lora): void {
  // The editor rebuilds the rows from the text, so both get it.
  const strengths = [...new Set([lora.strength, lora.clipStrength])].join(":");
  const text = `${wiring.node(id).inputs.text ?? ""} <lora:${managerName(lora.name)}:${strengths}>`.trim();
  set([...change(wiring, id, "loras", [...managerRows(wiring, id), managerRow(lora)]), ...change(wiring, id, "text", text)]);
}

function addToGroup({ id, wiring, edit }: StackNode, lora: Lora): void {
  const count = Object.keys(wiring.node(id).inputs).filter((input) => GROUP_ROW.test(input)).length;
  const { required, optional } = (wiring.def(id)?.input.required?.loras?.[1]?.template ?? {}) as InputGroups;
  const given: JsonObject = { lora_name: lora.name, strength: lora.strength };
  const row = Object.entries({ ...required, ...optional }).map(([field, [, options]]) => [field, given[field] ?? options?.default] as const);
  edit((node) => {
    const named = node.widgets_values_named;
    if (named && "loras" in named) named.loras = count + 1;
    if (named) for (const [field, value] of row) named[`loras.${count}.${field}`] = value;
    if (Array.isArray(node.widgets_values))
      node.widgets_values = node.widgets_values.with(0, count + 1).toSpliced(1 + count * row.length, 0, ...row.map(([, value]) => value));
  });
}

export const STACKS: Record<string, (stack: StackNode, lora: Lora) => void> = {
  "Power Lora Loader (rgthree)": addToPowerLoader,
  "Lora Loader (LoraManager)": addToManagerLoader,
  LoadLoraModel: addToGroup,
};
