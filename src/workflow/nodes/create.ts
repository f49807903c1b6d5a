import type { JsonObject } from "../../base/json.ts";
import type { Catalogue } from "../catalogue.ts";
import { type GraphNode, MODE } from "../document.ts";
import { fittingSize } from "../layout/size.ts";
import { View } from "../view.ts";
import { inputPorts, outputPorts } from "./ports.ts";
import { QUIRKS } from "./quirks.ts";
import { byName } from "./widget.ts";
import { savedForms } from "./write.ts";

/**
 * A node as the editor would save it, with nothing linked. Widgets that `values` does not name get their defaults.
 * `node.inputs` may name inputs that the class does not declare.
 */
export function completeNode(node: GraphNode, values: JsonObject, catalogue: Catalogue): GraphNode {
  const draft = { ...node, widgets_values_named: values };
  const view = new View({ nodes: [] }, catalogue);
  const widgets = view.widgets(draft);
  const wanted = new Set(node.inputs?.map(({ name }) => name));
  const inputs = inputPorts(view, draft)
    .filter(({ name, widget }) => !widget || wanted.has(name))
    .map(({ name, type, widget }) => ({ name, type, ...(widget && { widget: { name } }), link: null }));
  const outputs = outputPorts(view, draft).map(({ name, type }) => ({ name, type, links: [] }));
  const quirk = QUIRKS.get(node.type);
  const held = quirk?.toProperties?.(byName(widgets), node.properties ?? {});
  return {
    pos: [0, 0],
    size: fittingSize(view, draft),
    flags: {},
    order: 0,
    mode: MODE.active,
    ...node,
    inputs,
    outputs,
    properties: { "Node name for S&R": node.type, ...held, ...node.properties },
    ...savedForms(widgets),
    // VideoHelperSuite reads an array in the order of its oldest version.
    ...(quirk?.upgrade && { widgets_values: byName(widgets) }),
  };
}
