// The inputs that a class takes, once its dynamic inputs are spelt out as the server spells them.
import { choicesOf, type InputGroups, type InputSpec, type NodeDef } from "../catalogue.ts";
import {
  type Declared,
  DYNAMIC_COMBO,
  DYNAMIC_GROUP,
  isUnknownKind,
  declaredInputs as ownInputs,
  rowCounts,
  rowsNamed,
} from "../nodes/declared.ts";
import { AUTOGROW } from "../nodes/ports.ts";

export interface DeclaredInput {
  spec: InputSpec;
  required: boolean;
}

interface GrowthTemplate {
  input: InputGroups;
  min?: number;
  max?: number;
  prefix?: string;
  names?: string[];
}

/** The values allowed by a combo of any kind, a dynamic one included. */
export function optionsOf(spec: InputSpec): unknown[] | undefined {
  const [type, options] = spec;
  if (type === DYNAMIC_GROUP) return rowCounts(options);
  return type === DYNAMIC_COMBO ? options?.options?.map((branch) => (branch as { key: unknown }).key) : choicesOf(spec);
}

function addMembers(found: Map<string, DeclaredInput>, group: string, template: GrowthTemplate): void {
  const [required] = Object.values(template.input.required ?? {});
  const spec = required ?? Object.values(template.input.optional ?? {})[0];
  if (!spec) return;
  const names = template.names ?? Array.from({ length: template.max ?? 0 }, (_, n) => `${template.prefix}${n}`);
  for (const [n, name] of names.entries()) {
    found.set(`${group}.${name}`, { spec, required: spec === required && n < (template.min ?? 0) });
  }
}

/** Of the classes that have no dynamic combo or group, and so the same inputs on every node. */
const unvarying = new WeakMap<NodeDef, ReadonlyMap<string, DeclaredInput>>();

/** By prompt key, such as `resize_type.width`. `values` decide which branch of each dynamic combo counts. */
export function declaredInputs(def: NodeDef, values: Record<string, unknown>): ReadonlyMap<string, DeclaredInput> {
  const known = unvarying.get(def);
  if (known) return known;
  const found = new Map<string, DeclaredInput>();
  function add(declared: Declared): void {
    const { name, type, spec, options, optional, branches } = declared;
    if (type === AUTOGROW) addMembers(found, name, options.template as GrowthTemplate);
    else if (type === DYNAMIC_GROUP) branches?.get(rowsNamed(declared, values))?.forEach(add);
    else found.set(name, { spec, required: !optional && !isUnknownKind(declared) });
    if (type === DYNAMIC_COMBO) branches?.get(values[name])?.forEach(add);
  }
  ownInputs(def).forEach(add);
  if (!ownInputs(def).some(({ type }) => type === DYNAMIC_COMBO || type === DYNAMIC_GROUP)) unvarying.set(def, found);
  return found;
}
