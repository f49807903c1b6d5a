// What is shown and selected. None of it is part of the workflow.
import { app, draw, Refusal, tick } from "./editor.js";

const MARGIN = 40;

export const selectedNodes = () => app.canvas.graph.nodes.filter((node) => app.canvas.selectedItems.has(node));

/** The ids of the instances that lead from `graph` into the one on screen. */
function pathFrom(graph) {
  if (graph === app.canvas.graph) return [];
  for (const node of graph.nodes) {
    const rest = node.subgraph && pathFrom(node.subgraph);
    if (rest) return [String(node.id), ...rest];
  }
  return undefined;
}

export function describeView() {
  const path = pathFrom(app.rootGraph) ?? [];
  const selected = selectedNodes().map(({ id, title }) => ({ id: [...path, id].join(":"), title }));
  return { path, subgraph: app.canvas.subgraph?.name, selected };
}

/** Around nodes, groups or a subgraph's ports, as `[x, y, width, height]`. Bounds are only as fresh as the last draw. */
export function boundsOf(items) {
  const boxes = items.map((item) => item.boundingRect);
  const [x, y] = [0, 1].map((axis) => Math.min(...boxes.map((box) => box[axis])) - MARGIN);
  const [right, bottom] = [0, 1].map((axis) => Math.max(...boxes.map((box) => box[axis] + box[axis + 2])) + MARGIN);
  return [x, y, right - x, bottom - y];
}

export function fit(items) {
  draw();
  if (items.length === 0) return;
  const { ds, canvas } = app.canvas;
  const [x, y, width, height] = boundsOf(items);
  // Toolbars lie over the edges of the canvas.
  ds.scale = Math.max(
    ds.min_scale,
    Math.min(1, 0.8 * Math.min(canvas.clientWidth / width, canvas.clientHeight / height)),
  );
  ds.offset[0] = (canvas.clientWidth / ds.scale - width) / 2 - x;
  ds.offset[1] = (canvas.clientHeight / ds.scale - height) / 2 - y;
  draw();
}

function nodeIn(graph, id) {
  const node = graph.getNodeById(id);
  if (!node) throw new Refusal(`Node ${id} is no longer on the canvas.`);
  return node;
}

/** Shows the inside of the subgraph instance at `path`; an empty path is the root. */
export async function navigate({ path }) {
  if (path.join() === pathFrom(app.rootGraph)?.join()) return describeView();
  const instances = [];
  for (const id of path) {
    const node = nodeIn(instances.at(-1)?.subgraph ?? app.rootGraph, id);
    if (!node.subgraph) throw new Refusal(`Node ${id} is not a subgraph.`);
    instances.push(node);
  }
  app.canvas.deselectAll();
  if (app.canvas.graph !== app.rootGraph) app.canvas.setGraph(app.rootGraph);
  for (const node of instances) {
    await tick();
    app.canvas.openSubgraph(node.subgraph, node);
  }
  await tick();
  draw();
  return describeView();
}

export async function select({ path, ids }) {
  if (path) await navigate({ path });
  const nodes = ids.map((id) => nodeIn(app.canvas.graph, id));
  app.canvas.deselectAll();
  app.canvas.selectItems(nodes);
  draw();
  if (!nodes.every((node) => app.canvas.visible_nodes.includes(node))) fit(nodes);
  return describeView();
}
