// The widgets of a subgraph instance: those of its inner nodes that the author put on the outside.
import { isObject, type JsonObject } from "../../base/json.ts";
import type { GraphNode, Subgraph } from "../document.ts";
import type { View } from "../view.ts";
import type { Widget } from "./widget.ts";

/** In older files: an inner node's id, or `-1` for the subgraph's own input, and a widget's name. */
export type ProxyEntry = [nodeId: string, widget: string];

export const OWN_INPUT = "-1";

type Promoted = Widget & { inner: ProxyEntry };

export function proxiesOf(instance: GraphNode): ProxyEntry[] {
  const entries = instance.properties?.proxyWidgets;
  if (!Array.isArray(entries)) return [];
  // A widget of a nested instance carries the ids on the way to it, as in "12: seed".
  return entries.map((entry) => [String(entry?.[0]), String(entry?.[1]).replace(/^(\s*\d+\s*:\s*)+/, "")]);
}

/** Where the editor parks proxy entries that it could not migrate. Their values beat the array's. */
export function quarantined(instance: GraphNode, name: string): JsonObject | undefined {
  const entries = instance.properties?.proxyWidgetErrorQuarantine;
  if (!Array.isArray(entries)) return undefined;
  return entries.find((entry) => entry?.originalEntry?.[0] === OWN_INPUT && entry.originalEntry[1] === name);
}

/** One widget for each subgraph input that leads to a widget, holding the inner value. */
function inputWidgets(view: View, subgraph: Subgraph): Promoted[] {
  const { entering } = view.index(subgraph);
  return (subgraph.inputs ?? []).flatMap((port, slot) => {
    for (const { node, input } of entering[slot] ?? []) {
      const widget = view.widget(node, input.name);
      if (!widget) continue;
      const inner: ProxyEntry = [String(node.id), widget.name];
      return { ...widget, name: port.name, label: port.label ?? port.name, index: undefined, inner };
    }
    return [];
  });
}

/** From editor 1.62 on, an instance also holds the widgets that a promoted dynamic combo's choice brings. */
function withMembers(combo: Promoted, subgraph: Subgraph, named: JsonObject | undefined): Promoted[] {
  if (!named || !combo.declared?.branches) return [combo];
  const [id, innerName] = combo.inner;
  const members = Object.entries(named)
    .filter(([name]) => name.startsWith(`${combo.name}.`) && !subgraph.inputs?.some((port) => port.name === name))
    .map(([name, value]): Promoted => ({ name, value, inner: [id, innerName + name.slice(combo.name.length)] }));
  return [combo, ...members];
}

export function promotedWidgets(view: View, instance: GraphNode, subgraph: Subgraph): Promoted[] {
  const values = Array.isArray(instance.widgets_values) ? instance.widgets_values : [];
  const named = isObject(instance.widgets_values_named) ? instance.widgets_values_named : undefined;
  const widgets = inputWidgets(view, subgraph).flatMap((widget) => withMembers(widget, subgraph, named));
  const proxies = proxiesOf(instance);

  for (const [index, widget] of widgets.entries()) {
    if (proxies.length === 0) widget.index = index;
    const listed = quarantined(instance, widget.name)?.hostValue ?? (proxies.length === 0 ? values[index] : undefined);
    widget.value = (named ? named[widget.name] : listed) ?? widget.value;
    widget.label = instance.inputs?.find((slot) => slot?.name === widget.name)?.label ?? widget.label;
  }
  for (const [index, [id, name]] of proxies.entries()) {
    const value = values[index];
    const widget = widgets.find((own) => (id === OWN_INPUT ? own.name === name : own.inner.join() === `${id},${name}`));
    if (widget) Object.assign(widget, { index, value: value ?? widget.value });
    if (widget || value === undefined || value === null) continue;
    const node = view.index(subgraph).nodes.get(id);
    const inner = node && view.widget(node, name);
    if (inner) widgets.push({ ...inner, name: `${id}:${name}`, index, value, inner: [id, name] });
  }
  return widgets;
}
