// Reading and setting widgets by address.
import { Refusal } from "../errors.ts";
import { listSome, quote } from "../text.ts";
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
  throw new Refusal(`Node ${path.join(":")} (${view.title(node)}) has no widget ${quote(name)}. It has: ${names}.`);
}

/** A node's widgets in the editor's order. Control modes are among them, marked `editorOnly`. */
export function widgetsOf(document: Document, catalogue: Catalogue, path: string[]): Widget[] {
  const view = new View(document, catalogue);
  return view.widgets(nodeAt(view, path).node);
}

export function getWidget(document: Document, catalogue: Catalogue, address: WidgetAddress): unknown {
  return widgetAt(new View(document, catalogue), address).widget.value;
}

/**
 * Sets that very widget, in place; a compiled source map tells which one decides an input.
 * No other instance of a subgraph changes, and every address stays valid.
 */
export function setWidget(document: Document, catalogue: Catalogue, address: WidgetAddress, value: unknown): void {
  if (address.path.length > 1) {
    widgetAt(new View(document, catalogue), address);
    ownGraph(document, address.path.slice(0, -1));
  }
  const view = new View(document, catalogue);
  const { node, widget } = widgetAt(view, address);
  writeWidget(view, node, widget, value);
}
