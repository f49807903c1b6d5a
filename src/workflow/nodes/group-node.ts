// Group nodes, the forerunner of subgraphs. Each is read as the subgraph that does the same.
import { isObject } from "../../base/json.ts";
import { type Catalogue, typeName } from "../catalogue.ts";
import {
  BOUNDARY,
  type Document,
  type GraphNode,
  type InputSlot,
  type Link,
  type Subgraph,
  type SubgraphPort,
} from "../document.ts";
import { declaredInputs } from "./declared.ts";
import { readWidgets } from "./values.ts";
import { CONTROL_NAME, controlOf, type Widget } from "./widget.ts";

interface Renamed {
  name?: string;
  visible?: boolean;
}

export interface GroupNodeData {
  nodes: GraphNode[];
  /** Members are named by their index. A null origin lies outside the group. */
  links?: [origin: number | null, output: number, target: number, input: number, ...rest: unknown[]][];
  /** Outputs that were in use outside the group when it was made. */
  external?: [member: number, output: number, ...rest: unknown[]][];
  config?: Record<number, { input?: Record<string, Renamed>; output?: Record<number, Renamed> }>;
}

export interface GroupSubgraph extends Subgraph {
  /** The members' widgets, in the order in which an instance saves their values. */
  merged: Widget[];
}

export function groupNodeData(document: Document, type: string): GroupNodeData | undefined {
  const groups = document.extra?.groupNodes;
  const data = isObject(groups) && /^workflow[>/]/.test(type) ? groups[type.slice("workflow>".length)] : undefined;
  return isObject(data) && Array.isArray(data.nodes) ? (data as unknown as GroupNodeData) : undefined;
}

function memberWidgets(node: GraphNode, catalogue: Catalogue): Widget[] {
  const def = catalogue.get(node.type);
  const widgets = readWidgets(node, def);
  if (!def) {
    const saved = widgets.length === 0 && Array.isArray(node.widgets_values) ? node.widgets_values : [];
    return [...widgets, ...saved.map((value) => ({ name: "unknown", value, editorOnly: true }))];
  }
  const uploads = declaredInputs(def).some(({ options }) => options.image_upload);
  return uploads ? [...widgets, { name: "upload", value: "image", editorOnly: true }] : widgets;
}

export function groupAsSubgraph(type: string, data: GroupNodeData, catalogue: Catalogue): GroupSubgraph {
  const nodes = data.nodes.map((node, id) => ({
    ...node,
    id,
    inputs: (node.inputs ?? []).map((slot): InputSlot => ({ ...slot, link: null })),
  }));
  const links: Link[] = [];
  const inputs: SubgraphPort[] = [];
  const outputs: SubgraphPort[] = [];
  const merged: Widget[] = [];
  const seen = new Map<string, number>();
  const usedInside = new Set<string>();

  function connect(origin_id: number, origin_slot: number, target_id: number, target_slot: number): number {
    return links.push({ id: links.length + 1, origin_id, origin_slot, target_id, target_slot });
  }

  /** Gives a member's input to the group, under the name that the editor gave it. */
  function expose(node: (typeof nodes)[number], input: string, shown = input): string {
    const slot: InputSlot = node.inputs.find(({ name }) => name === input) ?? { name: input };
    if (!node.inputs.includes(slot)) node.inputs.push(slot);
    let name = data.config?.[node.id]?.input?.[shown]?.name ?? slot.label ?? shown;
    const owner = node.title ?? node.type;
    const prefixed = seen.has(name) || (node.type === "PrimitiveNode" && node.title);
    const key = prefixed ? `${owner} ${shown}` : name;
    name = prefixed && seen.has(key) ? `${owner} ${seen.get(key)} ${shown}` : key;
    seen.set(key, (seen.get(key) ?? 1) + 1);
    slot.link = connect(BOUNDARY.input, inputs.length, node.id, node.inputs.indexOf(slot));
    inputs.push({ name, type: slot.type, linkIds: [slot.link] });
    return name;
  }

  function merge(node: (typeof nodes)[number], widgets: Widget[], converted: boolean): void {
    let wanted = !converted;
    for (const widget of widgets) {
      const slot = node.inputs.find(({ name }) => name === widget.name);
      // A control mode goes wherever the widget before it went.
      if (!widget.editorOnly) wanted = converted ? Boolean(slot?.widget && slot.link === null) : !slot?.widget;
      if (wanted) merged.push(widget.editorOnly ? widget : { ...widget, name: expose(node, widget.name) });
    }
  }

  for (const [origin, output, target, input] of data.links ?? []) {
    const slot = nodes[target]?.inputs[input];
    if (origin === null || !slot) continue;
    slot.link = connect(origin, output, target, input);
    usedInside.add(`${origin}/${output}`);
  }
  for (const [member, output] of data.external ?? []) usedInside.delete(`${member}/${output}`);

  const members = nodes.map((node) => ({ node, widgets: memberWidgets(node, catalogue) }));
  for (const { node, widgets } of members) {
    const sockets = node.inputs.filter(({ widget, link }) => !widget && link === null);
    if (node.type !== "Note") merge(node, widgets, false);
    for (const { name, type } of sockets) expose(node, name, name || String(node.outputs?.[0]?.type ?? type));
    const types = catalogue.get(node.type)?.output?.map(typeName) ?? node.outputs?.map(({ type }) => type) ?? [];
    for (const [slot, type] of types.entries()) {
      if (!(data.config?.[node.id]?.output?.[slot]?.visible ?? !usedInside.has(`${node.id}/${slot}`))) continue;
      outputs.push({ name: String(type), type, linkIds: [connect(node.id, slot, BOUNDARY.output, outputs.length)] });
    }
  }
  // Widgets that were converted to inputs come after all the others.
  for (const { node, widgets } of members) merge(node, widgets, true);
  return { id: type, name: type, nodes, links, inputs, outputs, merged };
}

export function groupWidgets(instance: GraphNode, { merged }: GroupSubgraph): Widget[] {
  const values = Array.isArray(instance.widgets_values) ? instance.widgets_values : [];
  return merged.map((widget, index) => ({
    ...widget,
    index,
    value: values[index] ?? widget.value,
    control:
      widget.control && merged[index + 1]?.name.startsWith(CONTROL_NAME) ? controlOf(values[index + 1]) : undefined,
  }));
}
