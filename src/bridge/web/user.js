// Keeping out of the way of a person who is dragging, typing or choosing.
import { app, draw, isLoading, Refusal, store, tick, until } from "./editor.js";

const WAIT_MS = 3000;
const BOXES = "textarea, input:not([type=checkbox], [type=radio], [type=range]), [contenteditable]";
/** Number boxes, dropdowns, menus and the mask editor. Each holds on to the node that it was opened for. */
const POPUPS =
  ".graphdialog, .litecontextmenu, [role=listbox], .p-popover:has(input, button), .p-contextmenu, .mask-editor-root";

let dragging = false;
/** The id of the node that was pressed last, which is the one that an open popup or title box belongs to. */
let pressed;
/** A box with text that the graph does not have yet. A prompt passes on each key, except while an IME composes. */
let unfinished;

const on = (types, listener) => types.forEach((type) => void addEventListener(type, listener, true));
on(["pointerdown", "pointermove", "pointerup", "pointercancel", "blur"], ({ type, target, buttons }) => {
  if (type !== "blur" || target === window) dragging = Boolean(buttons);
});
on(["pointerdown"], (event) => {
  if (event.target !== app.canvas?.canvas) pressed = idAround(event.target) ?? pressed;
  else pressed = app.canvas.graph.getNodeOnPos(...app.canvas.convertEventToCanvasOffset(event))?.id;
});
on(["input"], ({ target, isComposing }) => {
  unfinished = isComposing || target.matches?.("input") ? target : undefined;
});
on(["change", "compositionend", "focusout"], () => {
  unfinished = undefined;
});

/** The id of the node that shows this element. */
function idAround(element) {
  const holds = ({ widgets }) => widgets?.some((widget) => widget.element?.contains(element));
  return element.closest?.("[data-node-id]")?.dataset.nodeId ?? app.canvas?.graph?.nodes.find(holds)?.id;
}

const focusedBox = () => document.activeElement?.closest(`:is(${BOXES}):not(#comfy-easel-questions *)`);
/** A caret that was left behind when the person went to another window is in nobody's way. */
const isTyping = () => document.hasFocus() && Boolean(focusedBox());
const promptNodeId = () => (focusedBox()?.matches("textarea") ? idAround(focusedBox()) : undefined);
const hasEntry = () =>
  unfinished === focusedBox() || [...document.querySelectorAll(POPUPS)].some((popup) => popup.checkVisibility());

async function waitWhile(isInTheWay) {
  if (await until(() => !dragging && !isLoading() && !isInTheWay(), WAIT_MS)) return;
  const name = JSON.stringify(store().activeWorkflow.filename);
  if (isLoading()) throw new Refusal("Nothing was done: the editor is loading a workflow. Try again.", "busy");
  const doing = dragging ? "is dragging something" : "is typing, or has a box or a menu open,";
  throw new Refusal(
    `Nothing was done: the user ${doing} in ${name}, and this would interrupt them. Try again shortly, or ask them to finish and click on the background.`,
    "busy",
  );
}

/** Before a change in place, which only disturbs the nodes that it `rewrites` or `removes`. */
export function beforeTouching({ rewrites, removes }) {
  return waitWhile(() => {
    const id = String((focusedBox() && idAround(focusedBox())) ?? pressed);
    return hasEntry() ? [...rewrites, ...removes].includes(id) : isTyping() && removes.includes(id);
  });
}

/** Before a load. Only typing in a prompt can go on through one, and only if `keeps` says that its node stays. */
export function beforeLoading(keeps = () => false) {
  return waitWhile(() => hasEntry() || (isTyping() && !(promptNodeId() && keeps(promptNodeId()))));
}

function promptsOf(id) {
  const shown = document.querySelector(`[data-node-id="${CSS.escape(id)}"]`);
  const elements = shown ? [shown] : (app.canvas.graph.getNodeById(id)?.widgets ?? []).map(({ element }) => element);
  return elements.flatMap((each) =>
    each?.matches("textarea") ? each : [...(each?.querySelectorAll("textarea") ?? [])],
  );
}

/**
 * A load makes new text boxes. Until the new one has the focus, keys would reach the page as shortcuts, where
 * Backspace deletes the selected node. So they are held, and the function that is returned types them in.
 */
export function holdTyping() {
  const id = promptNodeId();
  if (id === undefined) return () => {};
  const { selectionStart, selectionEnd } = focusedBox();
  const place = promptsOf(id).indexOf(focusedBox());
  const hasFocus = () => document.activeElement === promptsOf(id)[place];
  const keys = [];
  const hold = (event) => {
    if (!event.ctrlKey && !event.metaKey) keys.push(event.key === "Enter" ? "\n" : event.key);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", hold, true);
  return async () => {
    for (let tries = 0; tries < 20 && (tries === 0 || !hasFocus()); tries++) {
      draw();
      await tick();
      promptsOf(id)[place]?.focus({ preventScroll: true });
    }
    removeEventListener("keydown", hold, true);
    if (!hasFocus()) return;
    document.activeElement.setSelectionRange(selectionStart, selectionEnd);
    for (const key of keys) {
      if (key === "Backspace") document.execCommand("delete");
      else if ([...key].length === 1) document.execCommand("insertText", false, key);
    }
  };
}
