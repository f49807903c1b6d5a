// What is shown and selected. None of it is part of the workflow.
import { app, draw, graphAt, Refusal, tick } from "./editor.js";
import { beforeLoading } from "./user.js";

const MARGIN = 40;

export const selectedNodes = () => app.canvas.graph.nodes.filter((node) => app.canvas.selectedItems.has(node));

/** By a subgraph's id: the id of the instance that it was last entered through. Several can share one subgraph. */
const entered = new Map();
addEventListener("subgraph-opened", ({ detail }) => entered.set(detail.subgraph.id, detail.fromNode?.id), true);

/** Each list of instance ids that leads from `graph` into the one on screen, with how many of them were entered. */
function routesFrom(graph) {
  if (graph === app.canvas.graph) return [{ path: [], known: 0 }];
  return graph.nodes.flatMap(({ id, subgraph }) =>
    (subgraph ? routesFrom(subgraph) : []).map(({ path, known }) => ({
      path: [String(id), ...path],
      known: known + Number(entered.get(subgraph.id) === id),
    })),
  );
}

const shownPath = () => routesFrom(app.rootGraph).sort((a, b) => b.known - a.known)[0]?.path ?? [];

export function describeView() {
  const path = shownPath();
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
  const whole = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  // Toolbars lie over the edges of the canvas. That margin is given up where it would leave the nodes without text.
  const legible = (1.01 * app.canvas.min_font_size_for_lod) / LiteGraph.NODE_TEXT_SIZE / Math.sqrt(devicePixelRatio);
  ds.scale = Math.min(1, Math.max(ds.min_scale, 0.8 * whole, whole > 0.8 * legible ? legible : 0));
  ds.offset[0] = (canvas.clientWidth / ds.scale - width) / 2 - x;
  ds.offset[1] = (canvas.clientHeight / ds.scale - height) / 2 - y;
  draw();
}

function nodeIn(graph, id) {
  const node = graph.getNodeById(id);
  if (!node) throw new Refusal(`Node ${id} is no longer on the canvas.`);
  return node;
}

/** The editor follows the page's address, which trails the graph on screen. One that comes late would lead back. */
async function addressSettled() {
  for (let tries = 0; tries < 50 && location.hash !== `#${app.canvas.graph.id}`; tries++) await tick();
}

export async function enter(path) {
  if (path.join() === shownPath().join()) return;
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
  await addressSettled();
  draw();
}

/** Notes the open subgraph, the zoom and the selection, and returns how to bring them back after a load. */
export function holdView() {
  const { graph, selectedItems, ds } = app.canvas;
  const [path, scale, offset] = [shownPath(), ds.scale, [...ds.offset]];
  const kinds = ["nodes", "groups"].map((kind) => [
    kind,
    new Set(graph[kind].filter((item) => selectedItems.has(item)).map(({ id }) => id)),
  ]);
  return async () => {
    if (!graphAt(path)) return;
    if (path.join() !== shownPath().join()) {
      await addressSettled();
      await enter(path);
      // It fits a subgraph to the screen a frame after the first visit.
      if (!document.hidden) await new Promise((resolve) => requestAnimationFrame(resolve));
    }
    ds.scale = scale;
    [ds.offset[0], ds.offset[1]] = offset;
    const items = kinds.flatMap(([kind, ids]) => app.canvas.graph[kind].filter(({ id }) => ids.has(id)));
    if (items.length > 0) app.canvas.selectItems(items);
  };
}

/** Shows the inside of the subgraph instance at `path`; an empty path is the root. */
export async function navigate({ path }) {
  if (path.join() !== shownPath().join()) await beforeLoading();
  await enter(path);
  return describeView();
}

export async function select({ path, ids }) {
  if (path) await navigate({ path });
  const nodes = ids.map((id) => nodeIn(app.canvas.graph, id));
  draw();
  if (!nodes.every((node) => app.canvas.visible_nodes.includes(node))) {
    // A text box that leaves the view loses the focus.
    await beforeLoading();
    fit(nodes);
  }
  app.canvas.deselectAll();
  app.canvas.selectItems(nodes);
  draw();
  return describeView();
}
