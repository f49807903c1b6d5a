// Changing the graph, each time as one step of the editor's own undo history.
import { app, draw, Refusal, serialize, tick, tracker } from "./editor.js";
import { requireWorkflow, snapshot } from "./snapshot.js";
import { handsOff, holdSelection, holdTyping } from "./user.js";
import { fit } from "./view.js";

/** The state after our last change, until the user does something. */
let ours;

/**
 * The editor goes on adjusting sizes after a load. Left alone, that would become an undo step of its own, and the
 * first Ctrl+Z would seem to do nothing.
 */
function absorbLateChanges(state) {
  const absorbs = Boolean(ours) && tracker().activeState === ours;
  if (absorbs) tracker().activeState = state ?? serialize();
  ours = undefined;
  return absorbs;
}
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => void absorbLateChanges(), true);

/** Makes what the user has done so far an undo step of its own. */
export function capture(state) {
  if (!absorbLateChanges(state)) tracker().captureCanvasState();
}

function adopt() {
  ours = tracker().activeState = serialize();
  tracker().updateModified();
}

async function reloading(load) {
  const [restoreSelection, restoreTyping] = [holdSelection(), holdTyping()];
  try {
    await load(tracker());
  } finally {
    restoreSelection();
    draw();
    adopt();
    await restoreTyping();
  }
}

/** Replaces the graph. Given a stamp, it does so only if the graph is still that one. */
export async function put({ workflow, stamp, graph, show }) {
  await handsOff();
  requireWorkflow(workflow);
  const state = serialize();
  const now = snapshot(state);
  if (stamp && now.stamp !== stamp) return { ...now, stale: true };
  capture(state);
  await reloading(async (history) => {
    const [previous, steps, pending] = [history.activeState, history.undoQueue.length, [graph]];
    // Older frontends throw on a graph that they cannot load; newer ones hand it back.
    const failure = await history.updateState(pending, history.undoQueue).catch((error) => error);
    if (!failure && pending.length === 0) return void history.redoQueue.splice(0);
    await history.updateState([previous], []);
    history.undoQueue.length = steps;
    throw new Refusal(`The editor could not load that graph, so the canvas is as it was. ${failure ?? ""}`);
  });
  if (show) fit(app.canvas.graph.nodes);
  return snapshot(ours);
}

/** Sets widgets as typing does, which takes no load. Each must still hold the value that it `was` read with. */
export async function setValues({ workflow, values }) {
  await handsOff();
  requireWorkflow(workflow);
  const targets = values.map(({ subgraph, node: id, name, was, value }) => {
    const node = (subgraph ? app.rootGraph.subgraphs.get(subgraph) : app.rootGraph)?.getNodeById(id);
    const [widget, namesake] = node?.widgets?.filter((candidate) => candidate.name === name) ?? [];
    return widget && !namesake && widget.value === was && { node, widget, was, value };
  });
  if (!targets.every(Boolean)) return { ...snapshot(), stale: true };
  capture();
  const history = tracker();
  // A widget's callback may record a step of its own.
  history.beforeChange();
  try {
    for (const { node, widget, was, value } of targets) {
      widget.value = value;
      const property = widget.options?.property;
      if (property && property in node.properties) node.setProperty(property, value);
      widget.callback?.(value, app.canvas, node, app.canvas.graph_mouse);
      node.onWidgetChanged?.(widget.name, value, was, widget);
    }
    await tick();
  } finally {
    history.afterChange();
  }
  app.canvas.setDirty(true, true);
  ours = history.activeState;
  return snapshot();
}

export async function travel({ workflow, direction }) {
  await handsOff();
  requireWorkflow(workflow);
  capture();
  if (tracker()[`${direction}Queue`].length === 0) throw new Refusal(`The canvas has nothing to ${direction}.`);
  await reloading((history) => history[direction]());
  return snapshot();
}
