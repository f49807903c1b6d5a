// One node class: what wiring it up needs.
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { nearest, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import {
  choicesOf,
  type InputGroups,
  type InputSpec,
  type NodeDef,
  nodePackFolderOf,
  typeName,
} from "../../workflow/catalogue.ts";
import { DYNAMIC_COMBO, DYNAMIC_GROUP } from "../../workflow/nodes/declared.ts";

export interface NodeClass {
  name: string;
  title?: string;
  category?: string;
  /** The node pack's folder. Unset for ComfyUI's own nodes. */
  nodePack?: string;
  isPaid: boolean;
  isOutput: boolean;
  isDeprecated: boolean;
}

export interface NodeInput {
  name: string;
  type: string;
  optional: boolean;
  /** For a member of a dynamic combo: the choices that bring it in, outermost combo first. */
  when?: { combo: string; choices: string[] }[];
  choices?: unknown[];
  default?: unknown;
  min?: unknown;
  max?: unknown;
  linkOnly: boolean;
  /** For an input that takes its type from its link. */
  allowedTypes?: string;
  /** For an input that grows a socket with each link: their type, and their first names. */
  sockets?: { type: string; names: string[] };
  tooltip?: string;
}

export interface NodeDetails extends NodeClass {
  description?: string;
  inputs: NodeInput[];
  outputs: { name: string; type: string }[];
}

type Branch = { key: string; inputs: InputGroups };
type Template = { allowed_types?: string; input?: InputGroups; prefix?: string; names?: string[] };

export function nodeClassOf(name: string, definition: NodeDef): NodeClass {
  return {
    name,
    title: definition.display_name ?? undefined,
    category: definition.category,
    nodePack: nodePackFolderOf(definition),
    isPaid: Boolean(definition.api_node),
    isOutput: Boolean(definition.output_node),
    isDeprecated: Boolean(definition.deprecated),
  };
}

export async function inspectNode(name: string, { comfy }: Context): Promise<NodeDetails> {
  // Always fresh: people ask in order to see a file that they have just added.
  const definition = (await comfy.catalogue.of([name], { since: performance.now() })).get(name);
  if (!definition) {
    const guesses = nearest(name, (await comfy.catalogue.all()).keys(), 5).join(", ");
    throw new Refusal(
      "not_found",
      `No node class ${quote(name)} is installed. Nearest: ${guesses}. If its pack is there, comfyui_logs shows why it did not load.`,
    );
  }
  return {
    ...nodeClassOf(name, definition),
    description: definition.description,
    inputs: inputsOf(definition.input),
    outputs: (definition.output ?? []).map((type, index) => ({
      name: definition.output_name?.[index] ?? typeName(type),
      type: typeName(type),
    })),
  };
}

function inputsOf({ required = {}, optional = {} }: InputGroups, prefix = ""): NodeInput[] {
  return Object.entries({ ...required, ...optional }).flatMap(([key, spec]) => {
    const name = prefix + key;
    if (spec[0] === DYNAMIC_GROUP) {
      const tooltip = `The number of rows. Their fields are ${name}.0.…, ${name}.1.… and so on.`;
      const count = { name, type: "INT", optional: true, ...optionsOf(spec), tooltip };
      return [count, ...inputsOf((spec[1]?.template ?? {}) as InputGroups, `${name}.0.`)];
    }
    const branches = spec[0] === DYNAMIC_COMBO ? (spec[1]?.options as Branch[]) : undefined;
    const choices = branches?.map((branch) => branch.key) ?? choicesOf(spec);
    const type = choices ? "COMBO" : typeName(spec[0]);
    return [{ name, type, optional: key in optional, choices, ...optionsOf(spec) }, ...membersOf(name, branches ?? [])];
  });
}

/** Most choices of a dynamic combo bring the same members, which are then listed once. */
function membersOf(combo: string, branches: Branch[]): NodeInput[] {
  const members = new Map<string, { member: NodeInput; choices: string[] }>();
  for (const { key, inputs } of branches) {
    for (const member of inputsOf(inputs, `${combo}.`)) {
      const likeness = stringifyJson(member);
      members.set(likeness, { member, choices: [...(members.get(likeness)?.choices ?? []), key] });
    }
  }
  return [...members.values()].map(({ member, choices }) => {
    const own = choices.length < branches.length ? [{ combo, choices }] : [];
    return { ...member, when: [...own, ...(member.when ?? [])] };
  });
}

function optionsOf([, options = {}]: InputSpec): Omit<NodeInput, "name" | "type" | "optional"> {
  const { allowed_types, input, prefix, names } = (options.template ?? {}) as Template;
  const [socket] = Object.values({ ...input?.required, ...input?.optional });
  return {
    default: options.default,
    min: options.min,
    max: options.max,
    linkOnly: options.forceInput === true,
    allowedTypes: allowed_types,
    sockets: socket && { type: typeName(socket[0]), names: names?.slice(0, 3) ?? [`${prefix}0`] },
    tooltip: options.tooltip,
  };
}
