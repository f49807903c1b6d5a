// The inputs that a class takes, once its dynamic inputs are spelt out as the server spells them.
import { choicesOf, type InputGroups, type InputSpec, type NodeDef } from "../catalogue.ts";

export interface DeclaredInput {
  spec: InputSpec;
  required: boolean;
}

interface Branch {
  key: unknown;
  inputs: InputGroups;
}

interface GrowthTemplate {
  input: InputGroups;
  min?: number;
  max?: number;
  prefix?: string;
  names?: string[];
}

function branchesOf([type, options]: InputSpec): Branch[] | undefined {
  return type === "COMFY_DYNAMICCOMBO_V3" ? (options?.options as Branch[]) : undefined;
}

/** The values allowed by a combo of any kind, a dynamic one included. */
export function optionsOf(spec: InputSpec): unknown[] | undefined {
  return branchesOf(spec)?.map((branch) => branch.key) ?? choicesOf(spec);
}

function* members(group: string, template: GrowthTemplate): Iterable<[string, DeclaredInput]> {
  const [first] = expand(template.input, {}, "");
  if (!first) return;
  const { spec, required } = first[1];
  const names = template.names ?? Array.from({ length: template.max ?? 0 }, (_, n) => `${template.prefix}${n}`);
  for (const [n, name] of names.entries()) {
    yield [`${group}.${name}`, { spec, required: required && n < (template.min ?? 0) }];
  }
}

function* expand(
  groups: InputGroups,
  values: Record<string, unknown>,
  path: string,
): Iterable<[string, DeclaredInput]> {
  for (const group of ["required", "optional"] as const) {
    for (const [key, spec] of Object.entries(groups[group] ?? {})) {
      const name = path + key;
      if (spec[0] === "COMFY_AUTOGROW_V3") {
        yield* members(name, spec[1]?.template as GrowthTemplate);
        continue;
      }
      yield [name, { spec, required: group === "required" }];
      const branch = branchesOf(spec)?.find((option) => option.key === values[name]);
      if (branch) yield* expand(branch.inputs, values, `${name}.`);
    }
  }
}

/** By prompt key, such as `resize_type.width`. `values` decide which branch of each dynamic combo counts. */
export function declaredInputs(def: NodeDef, values: Record<string, unknown>): Map<string, DeclaredInput> {
  return new Map(expand(def.input, values, ""));
}
