// The graph as it is now, with a stamp by which a later write can tell that it still is.
import { allNodes, app, Refusal, serialize, store, ui } from "./editor.js";
import { describeView } from "./view.js";

const PAGE = Math.random().toString(36).slice(2);
let revision = 0;
let lastText;

/** The path alone will not do: a closed "Unsaved Workflow" hands its path to the next. */
const identity = () => `${store().activeWorkflow.path}#${app.rootGraph.id}`;

/** Serializing a large graph is slow, so a caller that has just done it passes the result. */
export function snapshot(state = serialize()) {
  // Panning and zooming are not edits.
  const graph = { ...state, extra: { ...state.extra, ds: undefined } };
  const text = JSON.stringify(graph);
  if (text !== lastText) revision++;
  lastText = text;
  return { graph, stamp: `${PAGE}-${revision}`, workflow: identity(), name: store().activeWorkflow.filename };
}

export function read() {
  const failure = ui().lastExecutionError;
  const error = failure && { node: failure.node_id, message: failure.exception_message };
  const { path, isTemporary } = store().activeWorkflow;
  const virtual = allNodes().filter((node) => node.isVirtualNode && !node.subgraph);
  const editorOnly = [...new Set(virtual.map(({ type }) => type))];
  return { ...snapshot(), ...describeView(), file: { path, saved: !isTemporary }, editorOnly, error };
}

export function requireWorkflow(workflow) {
  if (workflow === identity()) return;
  const name = JSON.stringify(store().activeWorkflow.filename);
  throw new Refusal(
    `Nothing was done: the user has switched to the workflow ${name} since the canvas was read.`,
    "conflict",
  );
}
