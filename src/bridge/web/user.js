// Keeping out of the way of a person who is dragging or typing.
import { allNodes, app, draw, Refusal, tick, until } from "./editor.js";

const DRAG_WAIT_MS = 5000;

let dragging = false;
for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel", "blur"]) {
  addEventListener(
    type,
    (event) => {
      if (type !== "blur" || event.target === window) dragging = Boolean(event.buttons);
    },
    true,
  );
}

export async function handsOff() {
  if (!(await until(() => !dragging, DRAG_WAIT_MS)))
    throw new Refusal("Nothing was done: the user is dragging something. Try again in a moment.");
}

/** Notes the selection, and returns how to put it back on the objects that a load has made anew. */
export function holdSelection() {
  const { graph, selectedItems } = app.canvas;
  const kinds = ["nodes", "groups"].map((kind) => [
    kind,
    new Set(graph[kind].filter((item) => selectedItems.has(item)).map(({ id }) => id)),
  ]);
  const graphId = graph.id;
  return () => {
    const now = app.canvas.graph;
    const items = now.id === graphId ? kinds.flatMap(([kind, ids]) => now[kind].filter(({ id }) => ids.has(id))) : [];
    if (items.length > 0) app.canvas.selectItems(items);
  };
}

function boxOf({ node, name }) {
  const widget = app.canvas.graph.getNodeById(node)?.widgets?.find((candidate) => candidate.name === name);
  return widget?.element?.querySelector("textarea") ?? widget?.element;
}

/**
 * Classic nodes get new text boxes with every load. Until the new one has the focus, keys would reach the page as
 * shortcuts, where Backspace deletes the selected node. So they are held, and typed in afterwards.
 */
export function holdTyping() {
  const box = document.activeElement;
  const [place] = allNodes().flatMap((node) =>
    (node.widgets ?? []).filter(({ element }) => element?.contains(box)).map(({ name }) => ({ node: node.id, name })),
  );
  if (!place || !box.setSelectionRange) return () => {};
  const keys = [];
  const hold = (event) => {
    if (document.activeElement?.setSelectionRange) return;
    if (!event.ctrlKey && !event.metaKey) keys.push(event.key === "Enter" ? "\n" : event.key);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", hold, true);
  return async () => {
    const { selectionStart, selectionEnd } = box;
    for (let tries = 0; tries < 20 && document.activeElement !== boxOf(place); tries++) {
      draw();
      await tick();
      boxOf(place)?.focus({ preventScroll: true });
    }
    removeEventListener("keydown", hold, true);
    if (document.activeElement !== boxOf(place)) return;
    document.activeElement.setSelectionRange(selectionStart, selectionEnd);
    for (const key of keys) {
      if (key === "Backspace") document.execCommand("delete");
      else if ([...key].length === 1) document.execCommand("insertText", false, key);
    }
  };
}
