// Nodes that hold a list of LoRAs, and how each is given one more.
import { isObject } from "../../../base/json.ts";
import { liftedOf } from "../../nodes/quirks.ts";
import { pathOf } from "../add-node.ts";
import type { Draft } from "../draft.ts";
import { GROUP_ROW, type Lora, managerRow, managerRows, powerRow } from "./rows.ts";

const POWER_LOADER = "Power Lora Loader (rgthree)";
const SEPARATE = "Separate Model & Clip";

function addToPowerLoader(draft: Draft, id: string, lora: Lora): void {
  const numbers = Object.keys(draft.wiring.node(id).inputs).map((input) =>
    Number(/^lora_(\d+)$/.exec(input)?.[1] ?? 0),
  );
  draft.edit(id, (node) => {
    const row = powerRow(lora);
    if (node.widgets_values_named) node.widgets_values_named[`lora_${Math.max(0, ...numbers) + 1}`] = row;
    if (liftedOf(node)) return;
    const values = Array.isArray(node.widgets_values) ? node.widgets_values : [];
    const last = values.findLastIndex((value) => isObject(value) && ("lora" in value || "type" in value));
    node.widgets_values = values.toSpliced(last + 1, 0, row);
  });
}

/** In the editor, a Power Lora Loader sends a strength for the text encoder only while it shows one. */
export function allowClipStrength(draft: Draft, id: string): void {
  if (draft.wiring.node(id).class_type !== POWER_LOADER) return;
  draft.edit(id, (node) => {
    if (liftedOf(node) || node.properties?.["Show Strengths"] === SEPARATE) return;
    // Each row has a second strength from now on, which would otherwise be 1.
    const rows = [node.widgets_values, Object.values(node.widgets_values_named ?? {})].flat().filter(isObject);
    for (const row of rows) if ("lora" in row) row.strengthTwo = row.strength;
    node.properties = { ...node.properties, "Show Strengths": SEPARATE };
  });
}

function addToManagerLoader(draft: Draft, id: string, lora: Lora): void {
  const source = draft.wiring.source({ node: id, input: "loras" });
  if (source) draft.set(source, [...managerRows(draft.wiring, id), managerRow(lora)]);
}

function addToGroup(draft: Draft, id: string, { name, strength }: Lora): void {
  const count = Object.keys(draft.wiring.node(id).inputs).filter((input) => GROUP_ROW.test(input)).length;
  const path = pathOf(draft.view, id);
  const values = { loras: count + 1, [`loras.${count}.lora_name`]: name, [`loras.${count}.strength`]: strength };
  for (const [widget, value] of Object.entries(values)) draft.set({ path, widget }, value);
}

export const STACKS: Record<string, (draft: Draft, id: string, lora: Lora) => void> = {
  [POWER_LOADER]: addToPowerLoader,
  "Lora Loader (LoraManager)": addToManagerLoader,
  LoadLoraModel: addToGroup,
};
