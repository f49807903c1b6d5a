// Changes that load the whole graph anew.
import { app, draw, Refusal, serialize, tracker } from "./editor.js";
import { addStep, capture, record } from "./history.js";
import { requireWorkflow, snapshot } from "./snapshot.js";
import { beforeLoading, holdTyping } from "./user.js";
import { fit, holdView } from "./view.js";

/** Does a load, and then puts the user back where they were. `finish` sees the graph before any held key is typed. */
export async function keepingPlace(load, finish = () => {}) {
  const [restoreView, restoreTyping] = [holdView(), holdTyping()];
  try {
    await load().finally(restoreView);
    draw();
    return finish();
  } finally {
    await restoreTyping();
  }
}

/** Whether `graph` still has that node of the graph on screen. */
function hasNode(graph, id) {
  const shown = app.canvas.subgraph ? graph.definitions?.subgraphs.find(({ id }) => id === app.canvas.graph.id) : graph;
  return shown?.nodes.some((node) => String(node.id) === String(id));
}

/** Replaces the graph, if it is still the one with that stamp. `isOther` is for a workflow that is no edit of it. */
export async function put({ workflow, stamp, graph, isOther, undoes }) {
  await beforeLoading((id) => !isOther && hasNode(graph, id));
  requireWorkflow(workflow);
  const state = serialize();
  const before = snapshot(state);
  if (before.stamp !== stamp) return { ...before, stale: true };
  capture(state);
  const history = tracker();
  async function load() {
    const pending = [graph];
    // Older frontends throw on a graph that they cannot load; newer ones hand it back.
    const failure = await history.updateState(pending, []).catch((error) => error);
    if (!failure && pending.length === 0) return addStep(state, { undoes });
    await history.updateState([state], []);
    throw new Refusal(`The editor could not load that graph, so the canvas is as it was. ${failure ?? ""}`);
  }
  const after = await keepingPlace(load, () => record(before, { undoes }));
  if (isOther) fit(app.canvas.graph.nodes);
  return after;
}

export async function redo({ workflow }) {
  await beforeLoading((id) => hasNode(tracker().redoQueue.at(-1) ?? serialize(), id));
  requireWorkflow(workflow);
  const before = snapshot();
  capture();
  if (tracker().redoQueue.length === 0) throw new Refusal("The canvas has nothing to redo.");
  const after = await keepingPlace(
    () => tracker().redo(),
    () => record(before),
  );
  return { ...after, before: before.graph };
}
