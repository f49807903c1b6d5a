// Overrides and spelling for LoRAs that a node keeps in rows.
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { installedLoras } from "../models.ts";
import { LORA_ROWS, loraRowsIn } from "../nodes/lora-rows.ts";
import { unwrap } from "../validate/values.ts";
import type { Change } from "./plan.ts";
import type { Port, Wiring } from "./wiring.ts";

type Match = (name: string, choices: unknown[]) => unknown;

export function rowsAt(wiring: Wiring, port: Port, value = unwrap(wiring.value(port))): JsonObject[] {
  return loraRowsIn(wiring.node(port.node).class_type, port.input, value);
}

/** The value with each row's file as the server spells it. */
export function respellRows(wiring: Wiring, port: Port, value: unknown, match: Match): unknown {
  const shape = LORA_ROWS.get(wiring.node(port.node).class_type);
  const choices = shape && installedLoras(wiring.catalogue);
  if (!shape || !choices || shape.ownList || rowsAt(wiring, port, value).length === 0 || !isObject(value)) return value;
  return { ...value, [shape.name]: match(String(value[shape.name]), choices) ?? value[shape.name] };
}

/** A bare number sets a row's strength, and a bare name its file. Undefined for any other value or input. */
export function rowWith(wiring: Wiring, port: Port, given: unknown): unknown {
  const shape = LORA_ROWS.get(wiring.node(port.node).class_type);
  const [row, other] = rowsAt(wiring, port);
  if (!shape || !row || !/^(string|number)$/.test(typeof given) || /^\s*([[{]|$)/.test(String(given))) return undefined;
  if (other)
    throw new Refusal("ambiguous", `could mean any of several LoRAs. Set ${port.node}.text to all their tags.`);
  const strength = Number(given);
  const fields = Number.isNaN(strength)
    ? { [shape.name]: given }
    : { [shape.strength]: strength, ...(row[shape.clipStrength] != null && { [shape.clipStrength]: strength }) };
  const present = unwrap(wiring.value(port));
  const changed = { ...row, ...fields };
  return Array.isArray(present) ? present.map((each) => (each === row ? changed : each)) : changed;
}

/** Two overrides may each set a field of one row, as `lora` and `lora_strength` do. Each then carries both fields. */
export function joinRowChanges(wiring: Wiring, changes: Change[], match: Match): void {
  const onRows = changes.filter(({ slot }) => rowsAt(wiring, slot.use).length === 1);
  for (const group of Map.groupBy(onRows, ({ slot }) => wiring.widgetKey(slot)).values()) {
    const edits = group.map(({ slot, value }) => {
      const present = respellRows(wiring, slot.use, unwrap(wiring.value(slot.use)), match);
      const [[before], [after]] = [rowsAt(wiring, slot.use, present), rowsAt(wiring, slot.use, value)];
      const fields = Object.entries(after ?? {}).filter(([key, field]) => !isDeepStrictEqual(before?.[key], field));
      return { after, fields: Object.fromEntries(fields) };
    });
    // A row's own edits come last, so that two values for one field still conflict.
    for (const { after, fields } of edits) Object.assign(after ?? {}, ...edits.map((edit) => edit.fields), fields);
  }
}
