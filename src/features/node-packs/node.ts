// One node class, in as few lines as hold what wiring it up needs.

import { Refusal } from "../../base/errors.ts";
import { lines, matcher, nearest, type PageRequest, pageOf, quote } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import {
  choicesOf,
  type InputGroups,
  type InputSpec,
  type NodeDef,
  packFolderOf,
  typeName,
} from "../../workflow/catalogue.ts";

type ChoiceRequest = { query?: string } & PageRequest;

type Branch = { key: string; inputs: InputGroups };

interface InputSummary {
  name: string;
  type: string;
  optional: boolean;
  /** For a member of a dynamic combo: the choices that bring it in. */
  when?: string;
  facts: string[];
  options_count?: number;
  options_preview?: unknown[];
}

export function packOf(definition: NodeDef): string {
  return packFolderOf(definition) ?? "core";
}

export function flagsOf(definition: NodeDef): string[] {
  return [
    definition.api_node && "paid",
    definition.output_node && "output node",
    definition.deprecated && "deprecated",
  ].filter((flag) => typeof flag === "string");
}

export async function describeNode(name: string, request: ChoiceRequest, { comfy }: Context): Promise<Reply> {
  // Always fresh: people ask in order to see a file that they have just added.
  const definition = (await comfy.catalogue.of([name], { since: performance.now() })).get(name);
  if (!definition) {
    const guesses = nearest(name, (await comfy.catalogue.all()).keys(), 5).join(", ");
    throw new Refusal(
      "uncoded",
      `No node class ${quote(name)} is installed. Nearest: ${guesses}. If its pack is there, comfyui_logs shows why it did not load.`,
    );
  }
  const inputs = summarise(definition.input, request);
  const outputs = (definition.output ?? []).map((type, index) => ({
    name: definition.output_name?.[index] ?? typeName(type),
    type: typeName(type),
  }));
  const about = [
    quote(definition.display_name ?? name),
    definition.category,
    `pack ${packOf(definition)}`,
    ...flagsOf(definition),
  ];
  return {
    text: lines(
      `${name} (${about.join(", ")})`,
      definition.description && `Its author says: ${quote(definition.description, 400)}`,
      inputs.length ? "Inputs (? is optional):" : "No inputs.",
      ...inputs.slice(0, 80).map(describeInput),
      inputs.length > 80 && `${inputs.length - 80} more inputs.`,
      `Outputs: ${outputs.map(({ name, type }, index) => `${index} ${name === type ? type : `${name}: ${type}`}`).join(", ") || "none"}`,
    ),
    data: { node_class: name, category: definition.category, pack: packOf(definition), inputs, outputs },
  };
}

function describeInput({ name, type, optional, when, facts }: InputSummary): string {
  return `- ${name}${optional ? "?" : ""}: ${[type, ...facts].join(", ")}${when ? ` (when ${when})` : ""}`;
}

function summarise({ required = {}, optional = {} }: InputGroups, request: ChoiceRequest, prefix = ""): InputSummary[] {
  return Object.entries({ ...required, ...optional }).flatMap(([key, spec]) => {
    const name = prefix + key;
    const branches = spec[0] === "COMFY_DYNAMICCOMBO_V3" ? (spec[1]?.options as Branch[]) : undefined;
    const choices = branches?.map((branch) => branch.key) ?? choicesOf(spec);
    const own = {
      name,
      type: choices ? "COMBO" : typeName(spec[0]),
      optional: key in optional,
      facts: factsOf(spec),
    };
    return [choices ? withChoices(own, choices, request) : own, ...membersOf(name, branches ?? [], request)];
  });
}

/** Most choices of a dynamic combo bring the same members, which are then listed once. */
function membersOf(combo: string, branches: Branch[], request: ChoiceRequest): InputSummary[] {
  const all = branches.flatMap(({ key, inputs }) =>
    summarise(inputs, request, `${combo}.`).map((member) => ({ key, member })),
  );
  return [...Map.groupBy(all, ({ member }) => describeInput(member)).values()].flatMap((alike) => {
    const keys = alike.length < branches.length && `${combo}=${alike.map(({ key }) => quote(key)).join("|")}`;
    return alike.slice(0, 1).map(({ member }) => ({ ...member, when: [keys, member.when].filter(Boolean).join(", ") }));
  });
}

function factsOf([, options = {}]: InputSpec): string[] {
  const template = options.template as
    | { allowed_types?: string; input?: InputGroups; prefix?: string; names?: string[] }
    | undefined;
  const member = Object.values({ ...template?.input?.required, ...template?.input?.optional })[0];
  return [
    options.default !== undefined && `default ${quote(options.default, 60)}`,
    (options.min !== undefined || options.max !== undefined) && `${options.min ?? ""}..${options.max ?? ""}`,
    options.forceInput === true && "link only",
    template?.allowed_types && `any of ${template.allowed_types}`,
    member &&
      `${typeName(member[0])} inputs named .${template?.names?.slice(0, 3).join(", .") ?? `${template?.prefix}0`} and so on`,
    options.tooltip && quote(options.tooltip, 120),
  ].filter((fact): fact is string => Boolean(fact));
}

function withChoices(input: InputSummary, choices: unknown[], request: ChoiceRequest): InputSummary {
  const matches = matcher(request.query);
  const matching = choices.filter((choice) => matches(String(choice)));
  const { items, more } = pageOf(matching, request, 12);
  const count = matching.length === choices.length ? `${choices.length}` : `${matching.length} of ${choices.length}`;
  const list = `${count} choices [${items.map((choice) => quote(choice, 200)).join(", ")}${more ? `; ${more}` : ""}]`;
  return { ...input, facts: [list, ...input.facts], options_count: choices.length, options_preview: items };
}
