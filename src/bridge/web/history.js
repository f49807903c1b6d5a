// Each change of ours is one step of the editor's own undo history, and is remembered so that we can take it back.
import { serialize, tracker } from "./editor.js";
import { requireWorkflow, snapshot } from "./snapshot.js";
import { noteChange } from "./unsaved.js";

const KEPT = 20;

/** By workflow: the graph before and after each of our changes, oldest first. */
const edits = new WeakMap();
/** The state after our last change, until the user does something. */
let ours;

/**
 * The editor goes on adjusting sizes after a change. Left alone, that would become an undo step of its own, and the
 * first Ctrl+Z would seem to do nothing.
 */
function absorbLateChanges(state) {
  const absorbs = Boolean(ours) && tracker().activeState === ours;
  if (absorbs) tracker().activeState = state ?? serialize();
  ours = undefined;
  return absorbs;
}
for (const type of ["pointerdown", "keydown", "beforeinput"])
  addEventListener(type, () => void absorbLateChanges(), true);

/** Makes what the user has done so far an undo step of its own. */
export function capture(state) {
  if (!absorbLateChanges(state)) tracker().captureCanvasState();
}

/** Takes the graph as it is now for the result of a change to `before`, and gives its snapshot. */
export function record(before, { undoes } = {}) {
  const history = tracker();
  const previous = history.activeState;
  ours = serialize();
  const after = snapshot(ours);
  const done = edits.get(history) ?? [];
  if (undoes) edits.set(history, done.slice(0, -1));
  else if (after.stamp !== before.stamp)
    edits.set(history, [...done, { before: before.graph, after: after.graph }].slice(-KEPT));
  noteChange(before.graph, after.graph);
  history.activeState = ours;
  history.updateModified(previous);
  return after;
}

/** Adds the step that Ctrl+Z takes back. An undo of ours can also be redone, until anything else changes. */
export function addStep(state, { undoes }) {
  const { undoQueue, redoQueue } = tracker();
  undoQueue.push(state);
  if (undoes) redoQueue.push(state);
  else redoQueue.splice(0);
}

export function lastEdit({ workflow }) {
  requireWorkflow(workflow);
  return { edit: edits.get(tracker())?.at(-1) };
}
