// From JSON to a workflow, refusing whatever is not one.
import { messageOf, Refusal } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson, splitFence } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { formatBytes, listSome, quote } from "../base/text.ts";
import type { Catalogue } from "./catalogue.ts";
import { type Document, graphsOf, subgraphsOf, type WorkflowFile } from "./document.ts";
import { lift } from "./lift.ts";
import { groupNodeData } from "./nodes/group-node.ts";
import { quirkOf } from "./nodes/quirks.ts";
import type { Prompt, PromptNode } from "./prompt.ts";

function damaged(what: string): Refusal {
  return new Refusal("invalid_workflow", `The workflow is damaged: ${what}. Save it again from ComfyUI.`);
}

/** A list that may be absent, whose items are objects or gaps. */
function isList(list: unknown, gaps: boolean): list is JsonObject[] | undefined | null {
  if (!Array.isArray(list)) return list === undefined || list === null;
  for (const item of list) if (typeof item !== "object" || !(gaps || item)) return false;
  return true;
}

function checkList(owner: JsonObject, key: string, where: string, gaps = false): JsonObject[] {
  const list = owner[key];
  if (isList(list, gaps)) return list ?? [];
  throw damaged(`the ${key} of ${where} are not a list of objects`);
}

const isText = (value: unknown): boolean => typeof value === "string";
const isUnnamed = (port: JsonObject | null): boolean => port !== null && typeof port.name !== "string";

function checkNodes(graph: JsonObject, where: string, numbered: boolean): void {
  if (!graph.nodes) throw damaged(`${where} has no nodes`);
  for (const node of checkList(graph, "nodes", where)) {
    if (numbered && typeof node.id !== "number" && typeof node.id !== "string")
      throw damaged(`a node in ${where} has no id`);
    if (typeof node.type !== "string") throw damaged(`node ${quote(node.id)} in ${where} has no type`);
    if (!isList(node.inputs, true) || !isList(node.outputs, true))
      throw damaged(`the ports of node ${quote(node.id)} in ${where} are not lists of objects`);
    if (node.inputs?.some(isUnnamed)) throw damaged(`an input of node ${quote(node.id)} in ${where} has no name`);
    if (isText(node.mode) || node.inputs?.some((input) => isText(input?.link)))
      throw damaged(`the mode or a link of node ${quote(node.id)} in ${where} is text, not a number`);
  }
  checkList(graph, "links", where, true);
}

function checkGraph(graph: JsonObject, where: string, depth = 0): void {
  if (depth > LIMITS.subgraphDepth) throw damaged(`its definitions are nested more than ${LIMITS.subgraphDepth} deep`);
  checkNodes(graph, where, true);
  if (checkList(graph, "groups", where).some(({ bounding }) => !bounding))
    throw damaged(`a group in ${where} has no bounds`);
  const definitions = graph.definitions ?? {};
  if (!isObject(definitions)) throw damaged(`the definitions of ${where} are not an object`);
  for (const subgraph of checkList(definitions, "subgraphs", where)) {
    const name = `subgraph ${quote(subgraph.name ?? subgraph.id)}`;
    const ports = [...checkList(subgraph, "inputs", name), ...checkList(subgraph, "outputs", name)];
    if (ports.some(isUnnamed)) throw damaged(`a port of ${name} has no name`);
    if (ports.some(({ linkIds }) => !Array.isArray(linkIds ?? []))) throw damaged(`a port of ${name} has no links`);
    checkGraph(subgraph, name, depth + 1);
  }
}

function readDocument(json: JsonObject): Document {
  checkGraph(json, "the workflow");
  const groups = isObject(json.extra) && json.extra.groupNodes;
  for (const [name, group] of Object.entries(isObject(groups) ? groups : {})) {
    if (isObject(group)) checkNodes(group, `group node ${quote(name)}`, false);
  }
  return json as Document;
}

function readPrompt(json: JsonObject): Prompt {
  const entries = Object.entries(json);
  if (entries.length > LIMITS.expandedNodes)
    throw new Refusal("limit_exceeded", `The workflow has more than ${LIMITS.expandedNodes} nodes. Split it.`);
  return Object.fromEntries(
    entries.map(([id, node]) => {
      if (!isObject(node) || typeof node.class_type !== "string") {
        throw new Refusal(
          "invalid_workflow",
          `Node ${quote(id)} has no class_type. ComfyUI exports an uninstalled node that way: install its node pack and export again, or use the ordinary saved workflow.`,
        );
      }
      // The server would take `is_changed` for its own cache fingerprint.
      const { is_changed: _, inputs = {}, ...rest } = node;
      if (!isObject(inputs)) throw damaged(`the inputs of node ${quote(id)} are not an object`);
      return [id, { inputs, ...rest } as PromptNode];
    }),
  );
}

function formatOf(json: unknown): WorkflowFile["format"] | undefined {
  if (!isObject(json)) return undefined;
  if (Array.isArray(json.nodes)) return "ui";
  return Object.values(json).some((node) => isObject(node) && typeof node.class_type === "string") ? "api" : undefined;
}

/** The key that holds the workflow, where the JSON is a request body around one. */
export function envelopeKey(json: unknown): string | undefined {
  return isObject(json) && !formatOf(json) ? ["prompt", "workflow"].find((key) => formatOf(json[key])) : undefined;
}

/** Takes either format, or a request body that holds one. */
export function readWorkflow(json: unknown): WorkflowFile {
  const key = envelopeKey(json);
  const inner = (key ? (json as JsonObject)[key] : json) as JsonObject;
  const format = formatOf(inner);
  if (format)
    return format === "ui" ? { format, document: readDocument(inner) } : { format, prompt: readPrompt(inner) };
  const keys = isObject(json) ? Object.keys(json).map((key) => quote(key, 30)) : [];
  const found = keys.length > 0 ? `an object with the keys ${listSome(keys, 5)}` : quote(json, 40);
  throw new Refusal(
    "invalid_file",
    `This is not a ComfyUI workflow: it is ${found}. A workflow has a "nodes" list or, in API format, nodes with a "class_type".`,
  );
}

export function parseWorkflow(text: string): WorkflowFile {
  if (text.length > LIMITS.workflowBytes)
    throw new Refusal("limit_exceeded", `The workflow is larger than ${formatBytes(LIMITS.workflowBytes)}.`);
  let json: unknown;
  try {
    json = parseJson(splitFence(text).json);
  } catch (error) {
    if (/^\s*<(!doctype|html)/i.test(text))
      throw new Refusal(
        "invalid_file",
        "This is a web page, not a workflow. Download the raw file that the page shows.",
      );
    throw new Refusal(
      "invalid_file",
      `The workflow is not valid JSON (${messageOf(error)}). Save it again from ComfyUI.`,
    );
  }
  return readWorkflow(json);
}

/** The server classes that the workflow may need. Muted and bypassed nodes count. */
export function nodeTypes(file: WorkflowFile): string[] {
  if (file.format === "api") return [...new Set(Object.values(file.prompt).map((node) => node.class_type))];
  const { document } = file;
  const subgraphs = subgraphsOf(document);
  const nodes = graphsOf(document)
    .flatMap((graph) => graph.nodes)
    .flatMap((node) => groupNodeData(document, node.type)?.nodes ?? node);
  return [
    ...new Set(nodes.filter((node) => !subgraphs.has(node.type) && !quirkOf(node)?.role).map(({ type }) => type)),
  ];
}

/** A UI file's own document, not a copy; or a new one that compiles to the API file's prompt. */
export function toDocument(file: WorkflowFile, catalogue: Catalogue): Document {
  return file.format === "ui" ? file.document : lift(file.prompt, catalogue);
}
