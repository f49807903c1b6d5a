// Preflight: every reason why the server would refuse a prompt, skip part of it, or garble one of its values.
import { listSome, quote } from "../../text.ts";
import { type Catalogue, type InputSpec, type NodeDef, typeName } from "../catalogue.ts";
import type { Problem, Prompt, PromptNode } from "../prompt.ts";
import { declaredInputs } from "./declared.ts";
import { feedingOutputs, loopsAmong, nameNode } from "./graph.ts";
import { linkFault } from "./links.ts";
import { boundsFault, mediaFault, mediaKindOf, typeFault, unwrap } from "./values.ts";

export { feedingOutputs, outputNodes, upstreamOf } from "./graph.ts";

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

function literalFault(classType: string, input: string, value: unknown, spec: InputSpec): string | undefined {
  const media = mediaKindOf(classType, input, spec);
  if (media) return mediaFault(value, spec, media);
  const selfChecked = ["*", input].includes(SELF_CHECKED[classType] ?? "");
  return typeFault(value, spec) ?? (selfChecked ? undefined : boundsFault(value, spec));
}

function absenceFault([type, options]: InputSpec): string {
  return options?.default === undefined
    ? `is required (${typeName(type)}), but has no value and no link from an active node.`
    : `is required, but has no value. Its default is ${quote(options.default)}.`;
}

function checkNode(id: string, node: PromptNode, def: NodeDef, prompt: Prompt, catalogue: Catalogue): Problem[] {
  const declared = declaredInputs(def, node.inputs);
  const problems: Problem[] = [];
  const report = (input: string, fault: string | undefined): void => {
    if (fault) problems.push({ node: id, input, message: `${nameNode(id, node)}: ${input} ${fault}` });
  };
  for (const [input, { spec, required }] of declared) {
    if (required && node.inputs[input] === undefined) report(input, absenceFault(spec));
  }
  for (const [input, value] of Object.entries(node.inputs)) {
    const spec = declared.get(input)?.spec;
    if (Array.isArray(value)) report(input, linkFault(value, prompt, catalogue, spec));
    else if (spec && value !== undefined) report(input, literalFault(node.class_type, input, unwrap(value), spec));
  }
  return problems;
}

/** The server refuses a prompt for these even when they are connected to nothing. */
function unknownClasses(prompt: Prompt, catalogue: Catalogue): Problem[] {
  const unknown = Object.entries(prompt).filter(([, node]) => !catalogue.has(node.class_type));
  return Array.from(
    Map.groupBy(unknown, ([, node]) => node.class_type),
    ([type, nodes]) => {
      const ids = nodes.map(([id]) => id);
      const fix = "Install its node pack, or remove the node.";
      return { node: ids[0], message: `Node ${listSome(ids, 3)}: the type ${quote(type)} is not installed. ${fix}` };
    },
  );
}

/** Empty when the prompt is fit to submit. Like the server, it checks values only on nodes that feed an output. */
export function preflight(prompt: Prompt, catalogue: Catalogue): Problem[] {
  const problems = unknownClasses(prompt, catalogue);
  const feeding = feedingOutputs(prompt, catalogue);
  if (feeding.size === 0 && problems.length === 0) {
    return [{ message: "The workflow has no active output node, such as SaveImage, so nothing would run." }];
  }
  for (const [id, node] of Object.entries(prompt)) {
    const def = catalogue.get(node.class_type);
    if (def && feeding.has(id)) problems.push(...checkNode(id, node, def, prompt, catalogue));
  }
  for (const loop of loopsAmong(prompt, feeding)) {
    const message = `Nodes ${listSome(loop)} are linked in a loop. Remove one of the links between them.`;
    problems.push({ node: loop[0], message });
  }
  return problems;
}
