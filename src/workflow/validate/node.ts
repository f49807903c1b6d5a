// The checks on one node's inputs.

import { quote } from "../../base/text.ts";
import { type Catalogue, type InputSpec, type NodeDef, typeName } from "../catalogue.ts";
import { modelsInRows } from "../models.ts";
import { DYNAMIC_GROUP, declaredInputs as ownInputs } from "../nodes/declared.ts";
import { LORA_ROWS } from "../nodes/lora-rows.ts";
import type { Problem, ProblemCode } from "../problem.ts";
import { isLink, type Prompt, type PromptNode } from "../prompt.ts";
import { declaredInputs } from "./declared.ts";
import { nameNode } from "./graph.ts";
import { danglingFault, mismatchFault } from "./links.ts";
import { boundsFault, isModelFile, mediaFault, mediaKindOf, typeFault, unwrap } from "./values.ts";

export interface Finding extends Problem {
  /** No reason to refuse: only the server can tell if it is wrong, or it is about a branch that the author switched off. */
  warning?: true;
}

/**
 * Inputs that a class checks with a validator of its own, in place of the declared range or choices.
 * `/object_info` does not reveal these. `*` stands for every input.
 */
const SELF_CHECKED: Record<string, string> = {
  CustomCombo: "*",
  Load3D: "*",
  Load3DAdvanced: "*",
  LoadLatent: "latent",
  ModelAttentionBackend: "attention",
  SelectCLIPDevice: "device",
  SelectModelDevice: "device",
  SelectVAEDevice: "device",
};

/** Any custom node may have such a validator, or types that match more than their names say. */
function isFromNodePack(def: NodeDef): boolean {
  return def.python_module?.startsWith("custom_nodes") ?? false;
}

function absenceFault([type, options]: InputSpec): string {
  return options?.default === undefined
    ? `is required (${typeName(type)}), but has no value and no link from an active node.`
    : `is required, but has no value. Its default is ${quote(options.default)}.`;
}

export function checkNode(id: string, node: PromptNode, prompt: Prompt, catalogue: Catalogue): Finding[] {
  const def = catalogue.get(node.class_type);
  if (!def) return [];
  const declared = declaredInputs(def, node.inputs);
  const findings: Finding[] = [];

  function report(code: ProblemCode, input: string, fault: string | undefined, doubtful = false): boolean {
    if (!fault) return false;
    const given = node.inputs[input];
    const facts = { node: id, class_type: node.class_type, input, ...(!isLink(given) && { value: unwrap(given) }) };
    const message = `${nameNode(id, node)}: ${input} ${fault}`;
    findings.push({ code, ...facts, message, ...(doubtful && { warning: true }) });
    return true;
  }

  const checkLink = (input: string, link: unknown[], spec?: InputSpec): void => {
    if (report("invalid_link", input, danglingFault(link, prompt, spec !== undefined)) || !isLink(link)) return;
    const source = catalogue.get(prompt[link[0]]?.class_type ?? "");
    if (source)
      report("invalid_link", input, mismatchFault(link, source, spec), isFromNodePack(def) || isFromNodePack(source));
  };

  const checkLiteral = (input: string, value: unknown, spec: InputSpec): void => {
    const kind = mediaKindOf(node.class_type, input, spec);
    const media = kind && node.class_type === "LoadImageMask" ? "mask" : kind;
    if (media) return void report("missing_input_file", input, mediaFault(value, spec, media));
    if (report("invalid_value", input, typeFault(value, spec))) return;
    if (["*", input].includes(SELF_CHECKED[node.class_type] ?? "")) return;
    if (isModelFile(value)) report("missing_model", input, boundsFault(value, spec));
    else report("invalid_value", input, boundsFault(value, spec), isFromNodePack(def));
  };

  for (const [input, { spec, required }] of declared) {
    if (required && node.inputs[input] === undefined) report("missing_input", input, absenceFault(spec));
  }
  for (const [input, value] of Object.entries(node.inputs)) {
    const spec = declared.get(input)?.spec;
    if (Array.isArray(value)) checkLink(input, value, spec);
    else if (spec && value !== undefined) checkLiteral(input, unwrap(value), spec);
  }
  for (const { name, type, options } of ownInputs(def)) {
    if (type !== DYNAMIC_GROUP) continue;
    const stray = Object.keys(node.inputs).find((input) => input.startsWith(`${name}.`) && !declared.has(input));
    if (stray) report("invalid_value", stray, `is no field of ${name}, which has at most ${options.max} rows.`);
  }
  for (const { input, name, choices } of modelsInRows(id, node, catalogue)) {
    const doubtful = LORA_ROWS.get(node.class_type)?.ownList;
    if (report("missing_model", input, choices && boundsFault(name, [choices]), doubtful))
      Object.assign(findings.at(-1) as Finding, { value: name });
  }
  return findings;
}
