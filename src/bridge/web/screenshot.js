// A picture of any part of the graph. The editor draws it piece by piece between two frames, so the user's view
// never moves. Vue nodes are drawn in the classic style: a picture of their HTML takes many seconds.
import { app, draw, Refusal } from "./editor.js";
import { paintWidgets, previewsOf } from "./paint.js";
import { requireWorkflow } from "./snapshot.js";
import { boundsOf, selectedNodes } from "./view.js";

const LONGEST_SIDE = 1568;
const MASK = "[secret]";
/** The editor cuts a long value short, and a node may draw one over several lines. So much of a secret gives it away. */
const PIECE = 8;

const portsOf = ({ subgraph }) => (subgraph ? [subgraph.inputNode, subgraph.outputNode] : []);

function areaOf(scope) {
  const { graph, ds, canvas } = app.canvas;
  if (scope === "viewport")
    return [-ds.offset[0], -ds.offset[1], canvas.clientWidth / ds.scale, canvas.clientHeight / ds.scale];
  const items = scope === "selection" ? selectedNodes() : [...graph.nodes, ...graph.groups, ...portsOf(app.canvas)];
  if (items.length === 0) throw new Refusal(scope === "selection" ? "No node is selected." : "The canvas is empty.");
  return boundsOf(items);
}

/** Sets properties, and returns how to set them back. */
function override(target, values) {
  const before = Object.fromEntries(Object.keys(values).map((key) => [key, target[key]]));
  Object.assign(target, values);
  return () => Object.assign(target, before);
}

/** Gives a function that takes these secrets out of a text. */
function hiding(secrets) {
  const pieces = secrets.flatMap((secret) =>
    Array.from({ length: secret.length - PIECE + 1 }, (_, at) => secret.slice(at, at + PIECE)),
  );
  const hideWord = (word) => (pieces.some((piece) => word.includes(piece)) ? MASK : word);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), `${text}`).replace(/\S+/g, hideWord);
}

function drawTiles(context, [x, y], scale) {
  const { ds, canvas } = app.canvas;
  const { clientWidth: width, clientHeight: height } = canvas;
  for (let top = 0; top < context.canvas.height; top += height) {
    for (let left = 0; left < context.canvas.width; left += width) {
      ds.scale = scale;
      ds.offset[0] = -x - left / scale;
      ds.offset[1] = -y - top / scale;
      draw();
      context.drawImage(canvas, left, top, width, height);
    }
  }
}

export async function screenshot({ workflow, scope, secrets }) {
  const loading = app.canvas.graph.nodes.map(async (node) => [node, await previewsOf(node)]);
  const previews = new Map(await Promise.all(loading));
  requireWorkflow(workflow);
  const { ds, graph, canvas } = app.canvas;
  if (!canvas.clientWidth || !canvas.clientHeight)
    throw new Refusal("The graph is not on screen: the editor is in app mode.");
  draw();
  const area = areaOf(scope);
  const scale = Math.min(1.25, LONGEST_SIDE / Math.max(area[2], area[3]));
  const picture = document.createElement("canvas");
  [picture.width, picture.height] = [Math.ceil(area[2] * scale), Math.ceil(area[3] * scale)];
  const context = picture.getContext("2d");
  context.fillStyle = getComputedStyle(document.body).getPropertyValue("--bg-color") || "#202020";
  context.fillRect(0, 0, picture.width, picture.height);

  const view = { scale: ds.scale, offset: [...ds.offset] };
  const sizes = graph.nodes.map((node) => [node, [...node.size]]);
  const hide = hiding(secrets);
  const { fillText } = context;
  const restore = [
    override(CanvasRenderingContext2D.prototype, {
      fillText(text, ...place) {
        fillText.call(this, hide(text), ...place);
      },
    }),
    override(app.canvas, { show_info: false, min_font_size_for_lod: 0 }),
    override(LiteGraph, { vueNodesMode: false }),
  ];
  try {
    for (const node of graph.nodes) node.arrange?.();
    drawTiles(context, area, scale);
    context.setTransform(scale, 0, 0, scale, -area[0] * scale, -area[1] * scale);
    for (const node of graph.nodes) paintWidgets(context, node, previews.get(node) ?? [], hide);
    // Newer editors show a subgraph's ports as HTML too, and then skip drawing them.
    for (const ports of portsOf(app.canvas))
      if (ports.measuredSize) ports.drawProtected(context, app.canvas.colourGetter);
  } finally {
    for (const undo of restore) undo();
    // A classic drawing grows a node that is too small for its widgets.
    for (const [node, size] of sizes) if (node.size[1] !== size[1]) node.setSize(size);
    ds.scale = view.scale;
    [ds.offset[0], ds.offset[1]] = view.offset;
    draw();
    // The editor draws previews a moment late, so those of the pieces land on the user's view.
    app.canvas.setDirty(true, true);
  }
  const [, data] = picture.toDataURL("image/jpeg", 0.85).split(",");
  return { data, width: picture.width, height: picture.height, scale };
}
