// Reading and setting widgets by address.
import { Refusal } from "../base/errors.ts";
import { listSome, quote } from "../base/text.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Document, GraphNode, WidgetAddress } from "./document.ts";
import { nodeAt, ownGraph } from "./instances.ts";
import type { Widget } from "./nodes/widget.ts";
import { writeWidget } from "./nodes/write.ts";
import { View } from "./view.ts";

export type { Widget };

function widgetAt(view: View, { path, widget: name }: WidgetAddress): { node: GraphNode; widget: Widget } {
  const { node } = nodeAt(view, path);
  const widgets = view.widgets(node);
  const widget = view.widget(node, name) ?? widgets.find((other) => other.name === name);
  if (widget) return { node, widget };
  const names =
    listSome(
      widgets.map((other) => other.name),
      20,
    ) || "none";
  throw new Refusal(
    "not_found",
    `Node ${path.join(":")} (${view.title(node)}) has no widget ${quote(name)}. It has: ${names}.`,
  );
}

export function getAt(view: View, address: WidgetAddress): unknown {
  return widgetAt(view, address).widget.value;
}

/** `setWidget` for a caller that has a view, and so pays for reading the document once. */
export function writeAt(view: View, address: WidgetAddress, value: unknown): void {
  const { widget: before } = widgetAt(view, address);
  if (before.inner && before.declared?.branches && value !== before.value) {
    // The inputs that a choice brings belong to the inner node.
    writeAt(view, { path: [...address.path, before.inner[0]], widget: before.inner[1] }, value);
  }
  ownGraph(view, address.path.slice(0, -1));
  const { node, widget } = widgetAt(view, address);
  writeWidget(view, node, widget, value);
}

/**
 * Sets exactly this widget, in the document itself. `Compiled.sources` tells which widget decides an input.
 * No other instance of a subgraph changes, and every address stays valid.
 */
export function setWidget(document: Document, catalogue: Catalogue, address: WidgetAddress, value: unknown): void {
  writeAt(new View(document, catalogue), address, value);
}

/** Where a widget's control mode is saved, if it has one. A promoted widget's stays on the inner node. */
export function controlAddress(view: View, address: WidgetAddress): WidgetAddress | undefined {
  const { node, widget } = widgetAt(view, address);
  if (widget.inner) return controlAddress(view, { path: [...address.path, widget.inner[0]], widget: widget.inner[1] });
  const widgets = view.widgets(node);
  const next = widgets[widgets.indexOf(widget) + 1];
  return widget.control && next?.editorOnly ? { path: address.path, widget: next.name } : undefined;
}
