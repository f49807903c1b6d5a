// The API graph as the mock reads it. It is kept apart from workflow/, whose preflight the mock is there to judge.
import type { JsonObject } from "../../base/json.ts";
import type { Inputs, Spec } from "../nodes/definition.ts";

export interface GraphNode {
  class_type: string;
  inputs: JsonObject;
  _meta?: { title?: string };
}

export type Graph = Record<string, GraphNode>;

export function isLink(value: unknown): value is [node: string, slot: number] {
  return Array.isArray(value) && value.length === 2 && typeof value[0] === "string" && typeof value[1] === "number";
}

export interface Slot {
  /** With the path of the dynamic inputs above it, such as `format.quality`. */
  name: string;
  spec: Spec;
  required: boolean;
}

interface Growth {
  input: Inputs;
  prefix?: string;
  names?: string[];
  min: number;
  max: number;
}

function grownSlots(parent: string, { input, prefix, names, min, max }: Growth): Slot[] {
  const [template] = slotsOf(input, {});
  if (!template) return [];
  return (names ?? Array.from({ length: max }, (_, index) => `${prefix}${index}`)).map((name, index) => ({
    name: `${parent}.${name}`,
    spec: template.spec,
    required: template.required && index < min,
  }));
}

/** The fields of a dynamic group: of the rows that it must have, and of each that the prompt names. */
function rowSlots({ name, spec }: Slot, given: JsonObject): Slot[] {
  const { template, min = 0, max } = spec[1] as unknown as { template: Inputs; min?: number; max: number };
  return Array.from({ length: max }, (_, row) => `${name}.${row}.`)
    .filter((prefix, row) => row < min || Object.keys(given).some((key) => key.startsWith(prefix)))
    .flatMap((prefix) => slotsOf(template, given, prefix));
}

/** A class's inputs, with the dynamic ones expanded for the values given. */
export function slotsOf(declared: Inputs, given: JsonObject, parent = ""): Slot[] {
  return (["required", "optional"] as const).flatMap((group) =>
    Object.entries(declared[group] ?? {}).flatMap(([key, spec]): Slot[] => {
      const slot = { name: parent + key, spec, required: group === "required" };
      if (spec[0] === "COMFY_AUTOGROW_V3") return grownSlots(slot.name, spec[1]?.template as Growth);
      if (spec[0] === "COMFY_DYNAMICGROUP_V3") return rowSlots(slot, given);
      if (spec[0] !== "COMFY_DYNAMICCOMBO_V3") return [slot];
      const branches = spec[1]?.options as { key: string; inputs: Inputs }[];
      const branch = branches.find((candidate) => candidate.key === given[slot.name]);
      // ComfyUI overlooks a dynamic combo whose key is absent or unknown. The node then fails as it runs.
      return branch ? [slot, ...slotsOf(branch.inputs, given, `${slot.name}.`)] : [];
    }),
  );
}
