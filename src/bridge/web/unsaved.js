// Whether closing a workflow would lose anything.
import { store } from "./editor.js";

/**
 * By workflow. `copy` is what it held when we opened it from a source which still exists, and `left` is what our last
 * change left. `coveredAt` is its file's time when we changed it over unsaved work, which may since be in its undo
 * history alone.
 */
const notes = new WeakMap();

function notesOn({ changeTracker }) {
  if (!notes.has(changeTracker)) notes.set(changeTracker, {});
  return notes.get(changeTracker);
}

/** The editor goes on adjusting sizes after a load, and counts that as a change. */
function contentOf(graph) {
  // A widget or a property can be called `size` too.
  return JSON.stringify(graph, function (key, value) {
    return (key === "size" && "pos" in this) || (key === "ds" && this === graph.extra) ? undefined : value;
  });
}

/** A workflow that was never saved is unsaved work even if it has not been touched. It must be loaded. */
export function isUnsaved(workflow, graph = workflow.activeState) {
  const { copy, coveredAt } = notesOn(workflow);
  if (coveredAt === workflow.lastModified) return true;
  if (!workflow.isTemporary) return workflow.isModified;
  return copy ? contentOf(copy) !== contentOf(graph) : workflow.isModified || graph.nodes.length > 0;
}

export function noteCopy(workflow) {
  notesOn(workflow).copy = workflow.activeState;
}

/** Call it before the editor learns of the change. */
export function noteChange(before, after) {
  const workflow = store().activeWorkflow;
  const own = notesOn(workflow);
  const isTheirs = () => !own.left || contentOf(own.left) !== contentOf(before);
  if (own.coveredAt !== workflow.lastModified && isUnsaved(workflow, before) && isTheirs())
    own.coveredAt = workflow.lastModified;
  own.left = after;
}
