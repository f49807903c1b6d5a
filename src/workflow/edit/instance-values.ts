// An instance saves its values by position, and rewiring its inside can add or take away positions.
import { isDeepStrictEqual } from "node:util";
import type { GraphNode, Subgraph } from "../document.ts";
import { OWN_INPUT, promotedWidgets, proxiesOf } from "../nodes/promoted.ts";
import { quirkOf } from "../nodes/quirks.ts";
import type { Widget } from "../nodes/widget.ts";
import { listInputsFirst, savedForms } from "../nodes/write.ts";
import type { View } from "../view.ts";

/** In the older form the instance lists what it shows. Entries for what is gone leave with their values. */
function dropStaleProxies(view: View, instance: GraphNode, subgraph: Subgraph, inputs: Widget[]): boolean {
  const { nodes, links } = view.index(subgraph);
  // The editor would show a listed widget again, and cut the link that now feeds it.
  const isFedInside = (id: string, name: string): boolean => {
    const link = links.get(nodes.get(id)?.inputs?.find((slot) => slot?.name === name)?.link as number);
    const origin = link && nodes.get(String(link.origin_id));
    return origin !== undefined && quirkOf(origin)?.role !== "primitive";
  };
  const stays = proxiesOf(instance).map(([id, name]) =>
    id === OWN_INPUT ? inputs.some((widget) => widget.name === name) : nodes.has(id) && !isFedInside(id, name),
  );
  if (stays.every(Boolean)) return false;
  const kept = (list: unknown): unknown[] => (Array.isArray(list) ? list.filter((_, index) => stays[index]) : []);
  instance.properties = { ...instance.properties, proxyWidgets: kept(instance.properties?.proxyWidgets) };
  instance.widgets_values = kept(instance.widgets_values);
  view.forgetWidgets();
  return true;
}

/** Each widget that the instance had `before` keeps its value, and a new one takes that of the inner node. */
export function carryValues(view: View, instance: GraphNode, before: Widget[]): void {
  const subgraph = view.contents(instance) as Subgraph;
  const inputs = promotedWidgets(view, { id: instance.id, type: instance.type }, subgraph);
  const shape = (widgets: Widget[]): unknown => widgets.map(({ name, inner }) => [name, inner]);
  const dropped = dropStaleProxies(view, instance, subgraph, inputs);
  if (!dropped && isDeepStrictEqual(shape(before), shape(view.widgets(instance)))) return;

  const old = new Map(before.map(({ name, value }) => [name, value]));
  const innerValues = new Map(inputs.map(({ name, value }) => [name, value]));
  const after = view
    .widgets(instance)
    .map((widget) => ({ ...widget, value: old.get(widget.name) ?? innerValues.get(widget.name) ?? widget.value }));
  if (proxiesOf(instance).length === 0) {
    instance.widgets_values = after.map(({ value }) => value ?? null);
  } else listInputsFirst(instance, subgraph, after);
  if (instance.widgets_values_named) instance.widgets_values_named = savedForms(after).widgets_values_named;
  view.forgetWidgets();
  for (const slot of instance.inputs ?? []) {
    if (innerValues.has(slot?.name)) slot.widget ??= { name: slot.name };
    else delete slot?.widget;
  }
}
