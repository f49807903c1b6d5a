// Lifts an API prompt into a document that opens in the editor and compiles back to the same prompt.
import { isObject } from "../base/json.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Document, GraphNode, LinkRow, NodeId } from "./document.ts";
import { arrange, type Flow } from "./layout/arrange.ts";
import { completeNode } from "./nodes/create.ts";
import { LIFTED_PROPERTY, type Lifted } from "./nodes/quirks.ts";
import { readWidgets } from "./nodes/values.ts";
import { isLink, type Prompt, type PromptLink, type PromptNode, withNodePackId } from "./prompt.ts";

/** No node has more outputs; a larger index stays a plain value, which validation then refuses. */
const MAX_OUTPUTS = 1000;

function nodeId(id: string): NodeId {
  return /^[1-9]\d{0,14}$/.test(id) ? Number(id) : id;
}

function asLink(value: unknown, prompt: Prompt): PromptLink | undefined {
  // Scripts often write the id as a number.
  const pair = Array.isArray(value) && typeof value[0] === "number" ? value.with(0, String(value[0])) : value;
  if (!isLink(pair) || !Object.hasOwn(prompt, pair[0])) return undefined;
  return Number.isInteger(pair[1]) && pair[1] >= 0 && pair[1] < MAX_OUTPUTS ? pair : undefined;
}

function unwrap(value: unknown): unknown {
  const list = isObject(value) && Object.keys(value).length === 1 && value.__value__;
  return Array.isArray(list) && !isLink(list) ? list : value;
}

function liftNode(
  id: string,
  { class_type: type, inputs, _meta }: PromptNode,
  prompt: Prompt,
  catalogue: Catalogue,
): GraphNode {
  const entries = Object.entries(inputs);
  const linked = entries.filter(([, value]) => asLink(value, prompt)).map(([name]) => ({ name }));
  const values = Object.fromEntries(
    entries.flatMap(([name, value]) => (asLink(value, prompt) ? [] : [[name, unwrap(value)]])),
  );
  const lifted: Lifted = { omitted: [] };
  const title = typeof _meta?.title === "string" ? { title: _meta.title } : {};
  const properties = withNodePackId({ [LIFTED_PROPERTY]: lifted }, _meta);
  const node = { id: nodeId(id), type, ...title, inputs: linked, properties };
  lifted.omitted = readWidgets(node, catalogue.get(type), values)
    .filter(({ name, declared }) => declared && !Object.hasOwn(inputs, name))
    .map(({ name }) => name);
  return completeNode(node, values, catalogue);
}

export function lift(prompt: Prompt, catalogue: Catalogue): Document {
  const nodes = new Map(Object.entries(prompt).map(([id, node]) => [id, liftNode(id, node, prompt, catalogue)]));
  const links: LinkRow[] = [];
  const flows: Flow[] = [];
  for (const [id, target] of nodes) {
    for (const [slot, input] of (target.inputs ?? []).entries()) {
      const [originId, output] = asLink(prompt[id]?.inputs[input.name], prompt) ?? [];
      const origin = nodes.get(originId as string);
      if (!origin?.outputs || output === undefined) continue;
      while (origin.outputs.length <= output) origin.outputs.push({ name: "*", type: "*", links: [] });
      input.link = links.length + 1;
      origin.outputs[output]?.links?.push(input.link);
      flows.push([origin, target]);
      links.push([input.link, origin.id, output, target.id, slot, origin.outputs[output]?.type]);
    }
  }
  const list = [...nodes.values()];
  arrange(list, [], flows, () => ({ x: 0, y: 0 }));
  const last_node_id = list.reduce((last, { id }) => (typeof id === "number" ? Math.max(last, id) : last), 0);
  return {
    last_node_id,
    last_link_id: links.length,
    nodes: list,
    links,
    groups: [],
    config: {},
    extra: {},
    version: 0.4,
  };
}
