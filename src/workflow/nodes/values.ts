// Pairs a node's saved values with the widgets that its class declares.
import { isObject, type JsonObject } from "../../base/json.ts";
import { choicesOf, type NodeDef } from "../catalogue.ts";
import type { GraphNode } from "../document.ts";
import { type Declared, DYNAMIC_GROUP, declaredInputs, defaultOf, rowsNamed } from "./declared.ts";
import { liftedOf, quirkOf } from "./quirks.ts";
import { byName, CONTROL_NAME, controlOf, isControlMode, type Widget } from "./widget.ts";

/** The values by name, where the node has them in that form. They win over the array. */
export function namedValues(node: GraphNode): JsonObject | undefined {
  const { widgets_values: saved, widgets_values_named: named } = node;
  const upgraded = saved && quirkOf(node)?.upgrade?.(saved);
  if (isObject(saved)) return upgraded ?? saved;
  return isObject(named) ? named : upgraded;
}

/** A node pack can register a widget type of its own; only the saved node shows that it has. */
function isWidget({ name, type, kind, socketOnly }: Declared, node: GraphNode, named: JsonObject | undefined): boolean {
  if (socketOnly) return false;
  // Newer editors no longer know this type, and make a socket of it.
  if (type === "INT:seed" && node.inputs?.some((slot) => slot?.name === name && !slot.widget)) return false;
  if (kind || (named && Object.hasOwn(named, name))) return true;
  return node.inputs?.some((slot) => slot?.name === name && slot.widget) ?? false;
}

/** Older editors saved a placeholder for each input that `forceInput` now keeps off the node. */
function hasPlaceholders(node: GraphNode, inputs: Declared[], values: unknown[]): boolean {
  if (!inputs.some(({ kind, socketOnly }) => kind && socketOnly) || inputs.some(({ branches }) => branches))
    return false;
  const saved = inputs.filter((input) => input.kind || isWidget(input, node, undefined));
  return values.length === saved.reduce((sum, { controlled }) => sum + 1 + Number(controlled), 0);
}

/**
 * Whether the value after a widget is its control mode. Definitions and files disagree about that as
 * nodes change, and a wrong guess moves every later value by one place, so the value itself decides.
 */
function isControlSlot(value: unknown, { type, controlled }: Declared, next: Declared | undefined): boolean {
  if (!controlled) {
    const takesText = next?.type === "STRING" || (next && choicesOf(next.spec)?.includes(value));
    return type === "INT" && isControlMode(value) && !takesText;
  }
  return isControlMode(value) || value === null || (typeof value === "boolean" && next?.type !== "BOOLEAN");
}

function declaredWidgets(node: GraphNode, inputs: Declared[], named: JsonObject | undefined): Widget[] {
  const values = !named && Array.isArray(node.widgets_values) ? node.widgets_values : [];
  const placeholders = hasPlaceholders(node, inputs, values);
  const widgets: Widget[] = [];
  let at = 0;
  let controls = 0;

  function take(name: string, fallback: unknown, present = true): Widget {
    const index = present && at < values.length ? at++ : undefined;
    const saved = index === undefined ? named?.[name] : values[index];
    const widget: Widget = { name, index, value: saved === undefined ? fallback : saved };
    widgets.push(widget);
    return widget;
  }

  function takeExtra(name: string, fallback: unknown, present: boolean): unknown {
    return Object.assign(take(name, fallback, present), { editorOnly: true }).value;
  }

  /** In a dynamic group's row they are numbered after their field, as in `loras.0.seed.0`. */
  function takeCompanions(widget: Widget, declared: Declared, next: Declared | undefined, isInRow: boolean): void {
    const { type, kind, options, controlled } = declared;
    for (const part of kind?.parts ?? []) {
      takeExtra(part, (widget.value as JsonObject | null)?.[part], typeof values[at] === "number");
    }
    if (isObject(options.remote)) {
      takeExtra("Auto-refresh after generation", false, typeof values[at] === "boolean");
      if (options.remote.refresh_button) takeExtra("refresh", "refresh", values[at] === "refresh");
    }
    const saved = isControlSlot(values[at], declared, next);
    if (!saved && !controlled) return;
    // The editor names the control after its starting mode when the definition gives one.
    const name = typeof options[CONTROL_NAME] === "string" ? options[CONTROL_NAME] : CONTROL_NAME;
    const repeated = !isInRow && controls++ > 0 && name === CONTROL_NAME;
    const own = isInRow ? `${widget.name}.0` : repeated ? `${name}#${controls - 1}` : name;
    widget.control = controlOf(takeExtra(own, named?.[name] ?? "fixed", saved));
    if (type === "COMBO") takeExtra(isInRow ? `${widget.name}.1` : "control_filter_list", "", saved);
  }

  function visit(list: Declared[], isInRow = false): void {
    for (let position = 0; position < list.length; position++) {
      const declared = list[position] as Declared;
      const { name, kind } = declared;
      if (!isWidget(declared, node, named)) {
        if (placeholders && kind) at += 1 + Number(declared.controlled);
        continue;
      }
      while (kind?.buttons?.includes(values[at])) takeExtra(String(values[at]), undefined, true);
      if (kind?.lead && (isObject(values[at]) || named?.[kind.lead + name]))
        takeExtra(kind.lead + name, undefined, true);
      const fallback = declared.type === DYNAMIC_GROUP ? rowsNamed(declared, named ?? {}) : defaultOf(declared);
      const widget = take(name, fallback, !kind?.unsaved);
      widget.declared = declared;
      if (widget.value === null && declared.type === "COMBO") widget.value = choicesOf(declared.spec)?.[0] ?? null;
      // A loader on a server with no files still has a widget, for an override to set.
      if (
        widget.value === undefined &&
        (declared.options.audio_upload || declared.options.video_upload || declared.options.image_upload)
      )
        widget.value = null;
      takeCompanions(widget, declared, list[position + 1], isInRow);
      const branch = declared.branches?.get(widget.value);
      if (branch) visit(branch, isInRow || declared.type === DYNAMIC_GROUP);
    }
  }

  visit(inputs);
  for (const name of quirkOf(node)?.extras ?? [])
    if (at < values.length || named?.[name] !== undefined) take(name, null);
  return widgets;
}

/** Values that no definition accounts for, yet the server may read: a node pack's script can add widgets. */
function undeclaredWidgets(node: GraphNode, def: NodeDef | undefined, known: Widget[]): Widget[] {
  const whole = !def || liftedOf(node) !== undefined;
  if (!whole && !def.python_module?.startsWith("custom_nodes")) return [];
  const taken = new Set(known.map(({ name }) => name));
  return Object.entries((whole ? namedValues(node) : node.widgets_values_named) ?? {})
    .filter(([name, value]) => !taken.has(name) && (whole || (value !== null && !/^(video|audio)preview$/.test(name))))
    .map(([name, value]) => ({
      name,
      value,
      editorOnly: !liftedOf(node) && (name === "upload" || name === CONTROL_NAME),
    }));
}

/** The widgets of an ordinary node, in the editor's order. `named` stands in for its saved values. */
export function readWidgets(node: GraphNode, def: NodeDef | undefined, named = namedValues(node)): Widget[] {
  const quirk = quirkOf(node);
  if (quirk?.widgets) return quirk.widgets(node, Array.isArray(node.widgets_values) ? node.widgets_values : []);
  const widgets = def ? declaredWidgets(node, declaredInputs(def), named) : [];
  if (named) widgets.push(...undeclaredWidgets(node, def, widgets));
  quirk?.adjust?.(widgets);
  const held = quirk?.fromProperties?.(node.properties ?? {}, byName(widgets));
  if (held) for (const widget of widgets) widget.value = held[widget.name] ?? widget.value;
  for (const slot of node.inputs ?? []) {
    const widget = slot?.label && slot.widget && widgets.find(({ name }) => name === slot.name);
    if (widget && slot.label !== slot.name) widget.label = slot.label;
  }
  return widgets;
}

/** The widgets as the array alone gives them, which is how editors before 1.62 read the node. */
export function readArray(node: GraphNode, def: NodeDef): Widget[] {
  return declaredWidgets(node, declaredInputs(def), undefined);
}
