// How large the editor draws a node. It grows any that was saved smaller than its slots and widgets need.
import type { GraphNode } from "../document.ts";
import { inputPorts, outputPorts } from "../nodes/ports.ts";
import type { Widget } from "../nodes/widget.ts";
import type { View } from "../view.ts";

const SLOT_HEIGHT = 20;
const WIDGET_HEIGHT = 24;
const LETTER_WIDTH = 7.5;

/** Widgets that are taller than a line, by type. */
const HEIGHTS: Record<string, number> = { LOAD_3D: 420, PAINTER: 420, CURVE: 260, IMAGECOMPARE: 260 };

function heightOf({ declared }: Widget, roomy: boolean): number {
  if (declared?.options.multiline) return roomy ? 144 : 54;
  // A loader adds a button and a preview of its file.
  if (declared?.options.image_upload || declared?.options.video_upload) return 280;
  return HEIGHTS[declared?.type ?? ""] ?? (declared?.options.audio_upload ? 110 : WIDGET_HEIGHT);
}

function sizeOf(view: View, node: GraphNode, roomy: boolean): [number, number] {
  const widgets = view.widgets(node);
  const sockets = inputPorts(view, node).filter(({ widget }) => !widget);
  const outputs = outputPorts(view, node);
  const longest = (named: { name: string; label?: string }[]): number =>
    LETTER_WIDTH * named.reduce((most, { name, label }) => Math.max(most, String(label ?? name).length), 0);
  const width = Math.max(
    40 + longest([{ name: view.title(node) }]),
    45 + longest(sockets) + longest(outputs),
    widgets.length ? Math.max(210, 104 + longest(widgets)) : 140,
  );
  const rows = Math.max(sockets.length, outputs.length, 1);
  const height = widgets.reduce((sum, widget) => sum + heightOf(widget, roomy), 14 + rows * SLOT_HEIGHT);
  return [Math.ceil(width), height];
}

export function leastSize(view: View, node: GraphNode): [number, number] {
  return sizeOf(view, node, false);
}

/** For a new node: room to read its text, and for an output to show its result. */
export function fittingSize(view: View, node: GraphNode): [number, number] {
  const [width, height] = sizeOf(view, node, true);
  const hasText = view.widgets(node).some(({ declared }) => declared?.options.multiline);
  return [Math.max(width, hasText ? 400 : 280), height + (view.catalogue.get(node.type)?.output_node ? 240 : 0)];
}
