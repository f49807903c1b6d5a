// Setting widgets by name, at the place that decides what runs.
import { messageOf, Refusal } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import { Tracer } from "../compile/trace.ts";
import { CONTROL_MODES, type GraphNode, type WidgetAddress } from "../document.ts";
import { nodeAt } from "../instances.ts";
import { liftedOf } from "../nodes/quirks.ts";
import { isControlMode, type Widget } from "../nodes/widget.ts";
import { keepingChoices } from "../parameters/choices.ts";
import { coerceTo } from "../parameters/coerce.ts";
import { boundsFault, isModelFile, mediaKindOf } from "../validate/values.ts";
import type { View } from "../view.ts";
import { controlAddress, getAt, writeAt } from "../widgets.ts";
import { endsOf, inletsOf, plain } from "./ports.ts";
import type { EditSession } from "./session.ts";

/** Puts `mode` before `mode.size`, since a dynamic combo's choice decides which further inputs exist. */
export function inOrder(values: JsonObject): [string, unknown][] {
  return Object.entries(values).sort(([a], [b]) => a.split(".").length - b.split(".").length);
}

export function widgetNamed(view: View, node: GraphNode, name: string): Widget {
  const widgets = view.widgets(node);
  const alike = widgets.filter((own) =>
    [own.name, own.label].some((text) => String(text).toLowerCase() === name.toLowerCase()),
  );
  const widget = view.widget(node, name) ?? (alike.length === 1 ? alike[0] : undefined);
  if (widget) return widget;
  const names = listSome(
    nearest(
      name,
      widgets.map((own) => String(own.name)),
      15,
    ).map(plain),
    15,
  );
  const known = view.catalogue.has(node.type) || view.contents(node);
  const cause =
    known || names ? `It has: ${names || "none"}` : "Its class is not installed, so its values have no names";
  throw new Refusal("not_found", `${quote(view.title(node), 40)} has no widget ${quote(name)}. ${cause}.`);
}

/** The value in the widget's own type. A file that the server lacks passes, since it can be fetched later. */
export function checked(node: GraphNode, widget: Widget, given: unknown): unknown {
  const spec = widget.declared?.spec;
  try {
    if (widget.editorOnly && isControlMode(widget.value) && !isControlMode(given)) {
      throw new Refusal("invalid_argument", `takes one of ${CONTROL_MODES.join(", ")}.`);
    }
    const value = coerceTo(spec, widget.value, given);
    const isFile = isModelFile(value) || (spec && mediaKindOf(node.type, widget.name, spec));
    const fault = spec && !isFile && boundsFault(value, spec);
    if (fault) throw new Refusal("invalid_argument", fault);
    return value;
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal("invalid_argument", `${plain(widget.name)} ${messageOf(error)}`)
      : error;
  }
}

/** Text runs as typed, apart from real `{a|b}` choices, although the editor would cut a URL or JSON in it. */
export function asSaved(node: GraphNode, widget: Widget, value: unknown): unknown {
  const lifted = liftedOf(node);
  const rewritten = widget.declared?.options.dynamicPrompts && !widget.inner && (!lifted || lifted.escaped);
  return rewritten && typeof value === "string" ? keepingChoices(value) : value;
}

/** The widget whose value really runs. A promoted widget or a primitive node wins over the widget that it feeds. */
function decidingWidget(view: View, path: string[], widget: Widget): { address: WidgetAddress; promoted?: boolean } {
  const { scope, node } = nodeAt(view, path);
  const tracer = new Tracer();
  const feed = tracer.trace(scope, node, widget.name, widget.declared?.type ?? "*") ?? tracer.own(scope, node, widget);
  if (feed !== "loop" && "widget" in feed) {
    return { address: { path: feed.scope.pathOf(feed.node), widget: feed.widget.name }, promoted: feed.promoted };
  }
  const origin =
    feed === "loop" ? "a circle of links" : `node ${feed.scope.idOf(feed.node)} ${quote(view.title(feed.node), 40)}`;
  throw new Refusal(
    "invalid_argument",
    `${path.join(":")}.${plain(widget.name)} comes from ${origin}. Set it there, or disconnect it.`,
  );
}

/** After a dynamic combo has changed, removes the inputs that only its old choice had. */
function dropOldBranch(session: EditSession, path: string[], combo: string): void {
  const { graph, node } = session.at(path);
  const members = (node.inputs ?? []).filter((slot) => slot?.name?.startsWith(`${combo}.`));
  const inlets = inletsOf(graph, node);
  for (const slot of members) {
    if (inlets.find(({ name }) => name === slot.name)?.known) continue;
    const wire = graph.wireAt({ node, name: slot.name });
    if (wire) session.changes.push({ kind: "lost", links: [endsOf(graph, wire)] });
    graph.dropInput(node, slot);
  }
  session.commit();
}

export function setValues(session: EditSession, path: string[], values: JsonObject): void {
  const { view } = session;
  const write = (address: WidgetAddress, value: unknown): void => {
    const from = getAt(view, address);
    writeAt(view, address, value);
    session.changes.push({ kind: "widget", node: address.path.join(":"), widget: address.widget, from, to: value });
  };
  for (const [name, given] of inOrder(values)) {
    const { node } = nodeAt(view, path);
    const widget = widgetNamed(view, node, name);
    const own = { path, widget: widget.name };
    const { address, promoted } = widget.editorOnly ? { address: own } : decidingWidget(view, path, widget);
    const typed = checked(node, widget, given);
    const value = promoted ? typed : asSaved(node, widget, typed);
    write(address, value);
    // A primitive's target keeps a copy, which the editor shows until the next run.
    if (!promoted && address !== own) writeAt(view, own, value);
    if (widget.declared?.branches && value !== widget.value) dropOldBranch(session, path, widget.name);

    const control = controlAddress(view, address);
    if (control && !(control.widget in values) && getAt(view, control) !== "fixed") write(control, "fixed");
  }
}
