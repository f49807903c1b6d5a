// Node classes, in as few lines as hold what wiring them up needs.
import * as z from "zod";
import { lines, matcher, type PageRequest, pageOf, quote } from "../../base/text.ts";
import type { NodeClass, NodeDetails, NodeInput } from "../../features/node-packs/node.ts";
import { CORE, type FoundNode } from "../../features/node-packs/node-search.ts";
import type { Reply } from "../../services/context.ts";

const MAX_INPUTS = 80;

const identity = { node_class: z.string(), category: z.string().nullish(), pack: z.string() };
const port = { name: z.string(), type: z.string() };

const inputSchema = z.object({
  ...port,
  optional: z.boolean(),
  when: z.string().optional(),
  facts: z.array(z.string()),
  options_count: z.number().optional(),
  options_preview: z.array(z.unknown()).optional(),
});

export const nodeSchema = z.object({ ...identity, inputs: z.array(inputSchema), outputs: z.array(z.object(port)) });
export const foundNodesSchema = z.object({ total: z.number(), nodes: z.array(z.object(identity)) });

type InputData = z.infer<typeof inputSchema>;
type ChoiceRequest = { query?: string } & PageRequest;

function identityOf({ name, category, nodePack = CORE }: NodeClass): z.infer<z.ZodObject<typeof identity>> {
  return { node_class: name, category, pack: nodePack };
}

function flagsOf({ isPaid, isOutput, isDeprecated }: NodeClass): string[] {
  return [isPaid && "paid", isOutput && "output node", isDeprecated && "deprecated"].filter((flag) => flag !== false);
}

function describeOptions({ min, max, sockets, ...input }: NodeInput): string[] {
  return [
    input.default !== undefined && `default ${quote(input.default, 60)}`,
    (min !== undefined || max !== undefined) && `${min ?? ""}..${max ?? ""}`,
    input.linkOnly && "link only",
    input.allowedTypes && `any of ${input.allowedTypes}`,
    sockets && `${sockets.type} inputs named .${sockets.names.join(", .")} and so on`,
    input.tooltip && quote(input.tooltip, 120),
  ].filter((fact): fact is string => Boolean(fact));
}

function inputData(input: NodeInput, request: ChoiceRequest): InputData {
  const { name, type, optional, choices } = input;
  const when = input.when?.map((each) => `${each.combo}=${each.choices.map((key) => quote(key)).join("|")}`).join(", ");
  const facts = describeOptions(input);
  if (!choices) return { name, type, optional, facts, when };

  const matches = matcher(request.query);
  const matching = matches(name) ? choices : choices.filter((choice) => matches(String(choice)));
  const { items, more } = pageOf(matching, request, 12);
  const count = matching.length === choices.length ? `${choices.length}` : `${matching.length} of ${choices.length}`;
  const list = `${count} choices [${items.map((choice) => quote(choice, 200)).join(", ")}${more ? `; ${more}` : ""}]`;
  return { name, type, optional, facts: [list, ...facts], options_count: choices.length, options_preview: items, when };
}

function describeInput({ name, type, optional, when, facts }: InputData): string {
  return `- ${name}${optional ? "?" : ""}: ${[type, ...facts].join(", ")}${when ? ` (when ${when})` : ""}`;
}

/** `request` filters and pages each input's choices. */
export function wordNode(node: NodeDetails, request: ChoiceRequest): Reply {
  const inputs = node.inputs.map((input) => inputData(input, request));
  const about = [quote(node.title ?? node.name), node.category, `pack ${node.nodePack ?? CORE}`, ...flagsOf(node)];
  const outputs = node.outputs.map(({ name, type }, index) => `${index} ${name === type ? type : `${name}: ${type}`}`);
  return {
    text: lines(
      `${node.name} (${about.join(", ")})`,
      node.description && `Its author says: ${quote(node.description, 400)}`,
      inputs.length ? "Inputs (? is optional):" : "No inputs.",
      ...inputs.slice(0, MAX_INPUTS).map(describeInput),
      inputs.length > MAX_INPUTS && `${inputs.length - MAX_INPUTS} more inputs.`,
      `Outputs: ${outputs.join(", ") || "none"}`,
    ),
    data: { ...identityOf(node), inputs, outputs: node.outputs },
  };
}

function describeFound(node: FoundNode): string {
  const { name, title, nodePack, socketTypes, outputTypes } = node;
  const ports = `${name}: ${socketTypes.join(",") || "()"} → ${outputTypes.join(",") || "()"}`;
  return [ports, title && title !== name && quote(title), nodePack, ...flagsOf(node)].filter(Boolean).join("; ");
}

export function wordFoundNodes(found: FoundNode[], request: PageRequest): Reply {
  const { items, more } = pageOf(found, request, 15);
  return {
    text: found.length
      ? lines(...items.map(describeFound), more, "Pass node_class for one's inputs.")
      : "No installed node matches. Try fewer words; if a pack should be there, comfyui_logs shows why it did not load.",
    data: { total: found.length, nodes: items.map(identityOf) },
  };
}
