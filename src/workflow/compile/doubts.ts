// Signs in a file that a node pack's script saves its values otherwise than the definition says.
import { unlessRefused } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { listSome, quote } from "../../base/text.ts";
import { type Catalogue, type NodeDef, nodePackFolderOf } from "../catalogue.ts";
import type { Document, GraphNode } from "../document.ts";
import { nodeAt } from "../instances.ts";
import { declaredInputs } from "../nodes/declared.ts";
import { hasRulesFor } from "../nodes/pack-quirks.ts";
import { liftedOf, quirkOf } from "../nodes/quirks.ts";
import { namedValues } from "../nodes/values.ts";
import { isControlMode, type Widget } from "../nodes/widget.ts";
import type { Problem } from "../problem.ts";
import { feedingOutputs } from "../validate/graph.ts";
import { typeFault } from "../validate/values.ts";
import { View } from "../view.ts";
import { compile } from "./index.ts";

function leftOver(node: GraphNode, def: NodeDef, widgets: Widget[]): string[] {
  // An output node often saves the text that it last showed, and a deprecated one the settings that it once had.
  const isDeprecated = def.deprecated || /deprecated/i.test(def.category ?? "");
  if (namedValues(node) || !Array.isArray(node.widgets_values) || def.output_node || isDeprecated) return [];
  if (hasRulesFor(nodePackFolderOf(def) ?? "")) return [];
  const placed = new Set(widgets.map(({ index }) => index));
  // Buttons and HTML readouts take places too.
  const isDecoration = (value: unknown): boolean =>
    value === null || (typeof value === "string" && /^(image$|<|$)/.test(value));
  const rest = node.widgets_values.filter(
    (value, at) => !placed.has(at) && !isDecoration(value) && !isControlMode(value),
  );
  return rest.length
    ? [
        `saves values that no input takes: ${listSome(
          rest.map((value) => quote(value, 40)),
          3,
        )}`,
      ]
    : [];
}

function mistyped(widgets: Widget[]): string[] {
  return widgets.flatMap(({ name, value, declared }) => {
    if (!declared || value === null || value === undefined) return [];
    const isScalar = /^(STRING|COMBO|BOOLEAN)$/.test(declared.type) && !declared.options.multi_select;
    const wrong = (isScalar && isObject(value)) || typeFault(value, declared.spec);
    return wrong ? `has ${quote(value, 40)} for ${name}, which takes ${declared.type}` : [];
  });
}

/** A required input that the file has neither a socket nor a value for is a widget of the node pack's own. */
function unplaced(node: GraphNode, def: NodeDef, inputs: Record<string, unknown>): string[] {
  return declaredInputs(def)
    .filter(({ name, type, kind, optional }) => !optional && !kind && !type.startsWith("COMFY_") && !(name in inputs))
    .filter(({ name }) => !node.inputs?.some((slot) => slot?.name === name && !slot.widget))
    .map(({ name, type }) => `needs ${name} (${type}), which none of its saved values could be matched to`);
}

/** The nodes that would run and may have been misread, each with the sign of it. */
export function doubtsIn(document: Document, catalogue: Catalogue): Problem[] {
  const { prompt, problems } = compile(document, catalogue);
  const view = new View(document, catalogue);
  const feeding = feedingOutputs(prompt, catalogue);
  const misread = [...feeding].flatMap((id): Problem[] => {
    const { class_type = "", inputs = {} } = prompt[id] ?? {};
    const def = catalogue.get(class_type);
    const node = nodePackFolderOf(def) && unlessRefused(() => nodeAt(view, id.split(":")).node);
    if (!def || !node || liftedOf(node)) return [];
    const widgets = view.widgets(node);
    const used = widgets.filter(({ name }) => !Array.isArray(inputs[name]));
    const signs = [...mistyped(used), ...unplaced(node, def, inputs), ...leftOver(node, def, widgets)];
    const sign = quirkOf(node)?.needsScript?.(inputs) || signs[0];
    return sign ? [{ code: "misread_node", node: id, class_type, message: `Node ${id} (${class_type}) ${sign}.` }] : [];
  });
  return [...problems.filter(({ code, node = "" }) => code === "unknown_input_kind" && feeding.has(node)), ...misread];
}
