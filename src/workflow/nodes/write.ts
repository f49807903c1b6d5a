// Writes a widget's value into its node, in every form that the node saves values in.
import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject } from "../../base/json.ts";
import { choicesOf, type NodeDef } from "../catalogue.ts";
import type { GraphNode, Subgraph } from "../document.ts";
import type { View } from "../view.ts";
import { OWN_INPUT, proxiesOf, quarantined } from "./promoted.ts";
import { liftedOf, QUIRKS, quirkOf } from "./quirks.ts";
import { namedValues, readArray, readWidgets } from "./values.ts";
import { byName, type Widget } from "./widget.ts";

/** Today's editor has no widget for an `INT:seed`, so where names keep that value it stays out of the array. */
export function savedForms(
  widgets: Widget[],
  hasNames = true,
): { widgets_values: unknown[]; widgets_values_named: JsonObject } {
  const isOldSeed = (widget?: Widget): boolean => hasNames && widget?.declared?.type === "INT:seed";
  const saved = widgets.filter(
    (widget, at) => !widget.declared?.kind?.unsaved && !isOldSeed(widget.editorOnly ? widgets[at - 1] : widget),
  );
  return { widgets_values: saved.map(({ value }) => value ?? null), widgets_values_named: byName(widgets) };
}

function arrayOf(node: GraphNode): unknown[] {
  if (!Array.isArray(node.widgets_values)) node.widgets_values = [];
  return node.widgets_values;
}

/**
 * In the older form the array follows a list of proxies, yet newer editors first read it in the order of the
 * subgraph's inputs. Listing every input first, in that order, makes both readings agree.
 */
export function listInputsFirst(node: GraphNode, { inputs = [] }: Subgraph, widgets: Widget[]): void {
  const [entries, values] = [node.properties?.proxyWidgets as unknown[], arrayOf(node)];
  const own = widgets.filter(({ name }) => inputs.some((port) => port.name === name));
  const rest = [...entries.keys()].filter((index) => !own.some((widget) => widget.index === index));
  const listed = own.map(({ name, index }) => entries[index ?? -1] ?? [OWN_INPUT, name]);
  node.properties = { ...node.properties, proxyWidgets: [...listed, ...rest.map((index) => entries[index])] };
  const held = rest.filter((index) => index < values.length).map((index) => values[index]);
  node.widgets_values = [...own.map(({ value }) => value ?? null), ...held];
}

function writeToInstance(view: View, node: GraphNode, name: string, value: unknown): void {
  if (proxiesOf(node).length) {
    listInputsFirst(node, view.contents(node) as Subgraph, view.widgets(node));
    view.forgetWidgets();
  }
  const [widgets, values] = [view.widgets(node), arrayOf(node)];
  const widget = widgets.find((own) => own.name === name) as Widget;
  const { index = -1 } = widget;
  while (values.length < index) values.push(widgets.find((other) => other.index === values.length)?.value ?? null);
  if (index >= 0) values[index] = value;
  if (widget.declared?.branches && value !== widget.value) {
    // What the old choice brought goes; the editor takes the new choice's widgets from the inner node.
    const members = widgets.filter(({ name, declared }) => !declared && name.startsWith(`${widget.name}.`));
    values.splice(index + 1, members.filter((member) => member.index !== undefined).length);
    for (const { name } of members) delete node.widgets_values_named?.[name];
  }
  const parked = quarantined(node, widget.name);
  if (parked) parked.hostValue = value;
}

/** The value's place in the array: by the definition, or where a node pack has its own order, by that of the names. */
function placeOf(node: GraphNode, def: NodeDef | undefined, widget: Widget): number | undefined {
  if (widget.index !== undefined) return widget.index;
  const declared = def && readArray(node, def).find(({ name }) => name === widget.name)?.index;
  const places = [declared ?? -1, Object.keys(node.widgets_values_named ?? {}).indexOf(widget.name)];
  return places.find((place) => place >= 0 && isDeepStrictEqual(arrayOf(node)[place], widget.value));
}

/** The node's widgets once this one has the value. Those that a new choice brings keep a value that still suits them. */
function widgetsAfter(
  node: GraphNode,
  def: NodeDef | undefined,
  widgets: Widget[],
  name: string,
  value: unknown,
): Widget[] {
  const values = { ...byName(widgets), [name]: value };
  const before = new Map(widgets.map((widget) => [widget.name, widget.declared]));
  for (;;) {
    const after = readWidgets({ ...node, widgets_values: [], widgets_values_named: values }, def);
    const unsuited = after.find(
      (widget) => widget.name in values && before.get(widget.name) !== widget.declared && !stillSuits(widget),
    );
    if (!unsuited) return after;
    delete values[unsuited.name];
  }
}

function stillSuits({ declared, value }: Widget): boolean {
  if (!declared) return false;
  const { type, options, spec, branches, kind } = declared;
  if (branches) return branches.has(value);
  if (type === "COMBO") return choicesOf(spec)?.includes(value) ?? true;
  if (typeof value !== "number" && typeof value !== "bigint") return typeof value === typeof kind?.blank;
  return typeof kind?.blank === "number" && value >= (options.min ?? value) && value <= (options.max ?? value);
}

/** Saves all values anew, for a change that moves them or an array that has no place for this one. */
function rewrite(node: GraphNode, def: NodeDef | undefined, widgets: Widget[], name: string, value: unknown): void {
  const after = widgetsAfter(node, def, widgets, name, value);
  const forms = savedForms(after, Boolean(node.widgets_values_named));
  const withoutOld = (saved: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(saved).filter(([key]) => !widgets.some((widget) => widget.name === key)));
  const named = namedValues(node);
  if (named && (isObject(node.widgets_values) || quirkOf(node)?.upgrade)) {
    node.widgets_values = { ...forms.widgets_values_named, ...withoutOld(named) };
  } else {
    const read = def ? readArray(node, def) : [];
    const buttons = def ? arrayOf(node).slice(Math.max(0, ...read.map(({ index }) => (index ?? -1) + 1))) : [];
    node.widgets_values = [...forms.widgets_values, ...buttons];
  }
  if (node.widgets_values_named) {
    node.widgets_values_named = { ...forms.widgets_values_named, ...withoutOld(node.widgets_values_named) };
  }
}

function writeToNode(
  node: GraphNode,
  def: NodeDef | undefined,
  widgets: Widget[],
  widget: Widget,
  value: unknown,
): void {
  const movesOthers = widget.declared?.branches && value !== widget.value;
  const keyed = isObject(node.widgets_values) || quirkOf(node)?.upgrade;
  const place = movesOthers || keyed ? undefined : placeOf(node, def, widget);
  if (place === undefined) rewrite(node, def, widgets, widget.name, value);
  else arrayOf(node)[place] = value;
}

function writeOne(view: View, node: GraphNode, widget: Widget, value: unknown): void {
  const omitted = liftedOf(node)?.omitted;
  if (omitted?.includes(widget.name)) omitted.splice(omitted.indexOf(widget.name), 1);
  if (view.contents(node)) writeToInstance(view, node, widget.name, value);
  else writeToNode(node, view.catalogue.get(node.type), view.widgets(node), widget, value);
  if (isObject(node.widgets_values_named)) node.widgets_values_named[widget.name] = value;
  view.forgetWidgets();
}

/** Also makes the changes that the node's script would make, so that the editor opens it with this value. */
export function writeWidget(view: View, node: GraphNode, widget: Widget, value: unknown): void {
  const { follow, fromProperties, toProperties } = QUIRKS.get(node.type) ?? {};
  const before = follow || toProperties ? byName(view.widgets(node)) : {};
  writeOne(view, node, widget, value);
  if (toProperties) {
    const held = toProperties({ ...before, [widget.name]: value }, node.properties ?? {}, widget.name);
    node.properties = { ...node.properties, ...held };
  }
  const followers = {
    ...follow?.(widget.name, value, before),
    ...fromProperties?.(node.properties ?? {}, { ...before, [widget.name]: value }),
  };
  for (const [name, next] of Object.entries(followers)) {
    const other = view.widget(node, name);
    if (other && next !== undefined) writeOne(view, node, other, next);
  }
}
