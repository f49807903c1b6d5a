// The frontend's objects under short names, and what every part of the bridge needs of them.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";

export { api, app };

export const ui = () => app.extensionManager;
export const store = () => ui().workflow;
export const tracker = () => store().activeWorkflow.changeTracker;

/** Something that the caller can put right, as opposed to a fault in this script. */
export class Refusal extends Error {
  constructor(message, code = "invalid_argument") {
    super(message);
    this.code = code;
  }
}

export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const copy = (value) => JSON.parse(JSON.stringify(value));

/** Unlike the tracker's state, this includes text that is being typed. */
export const serialize = () => copy(app.rootGraph.serialize());

export const draw = () => app.canvas.draw(true, true);

export const allNodes = () => [app.rootGraph, ...app.rootGraph.subgraphs.values()].flatMap((graph) => graph.nodes);

/** The inside of the subgraph instance at `path`; an empty path is the root. */
export const graphAt = (path) => path.reduce((graph, id) => graph?.getNodeById(id)?.subgraph, app.rootGraph);

/** Meanwhile the graph on the canvas may belong to no workflow, or to another than the active one. */
export function isLoading() {
  const history = tracker();
  return history._restoringState || (history.isLoadingGraph ?? history.constructor.isLoadingGraph);
}

export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return api.fetchApi(`/comfy_easel/${route}`, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Lets the page do what it has put off. A hidden tab has no frames, and its timers can take a minute. */
export function tick() {
  return new Promise((resolve) => {
    if (!document.hidden) return void setTimeout(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
}

/** Whether `isSo` came true in time. */
export async function until(isSo, ms = Infinity) {
  const deadline = performance.now() + ms;
  while (!isSo() && performance.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 50));
  return Boolean(isSo());
}
