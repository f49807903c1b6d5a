// Answers comfy-easel's requests. Nothing is decided here: the page reports, and applies what it is sent.
import { answer, ask, restoreQuestions, withdraw } from "./ask.js";
import { readConsole } from "./console.js";
import { api, app, isLoading, post, Refusal, store, until } from "./editor.js";
import { put, redo } from "./graph.js";
import { lastEdit } from "./history.js";
import { patch } from "./patch.js";
import { queue } from "./queue.js";
import { screenshot } from "./screenshot.js";
import { read } from "./snapshot.js";
import { navigate, select } from "./view.js";
import { close, list, openNew, reload, save, switchTo } from "./workflows.js";

const REMEMBERED = 200;
const LOAD_WAIT_MS = 10_000;

/** These run one at a time, in the order of their arrival. */
const READS = { read, list, lastEdit, screenshot, settle };
/** So do these, and only once for each request id. */
const CHANGES = { patch, put, redo, queue, select, navigate, openNew, switchTo, save, close, reload };
/** These leave the graph alone, and may wait for a person. */
const ASIDE = { ask, answer, withdraw, readConsole };

/** By request id: the reply to a change, without its graph. */
const outcomes = new Map();
let turn = Promise.resolve();
/** That of the node which served this script. */
let version;
let focusedAt;

/** What became of a change whose reply was lost. One that has not arrived yet will never run. */
function settle({ id }) {
  if (!outcomes.has(id)) outcomes.set(id, { refusal: "That request was called off." });
  return outcomes.get(id);
}

async function attempt(method, { params, nonce }) {
  // The frontend of ComfyUI 0.3.64 lacks this, and more that an edit needs halfway through.
  if (!("rootGraph" in app))
    return { refusal: "This ComfyUI's editor is too old for the canvas. Update ComfyUI.", code: "unavailable" };
  try {
    return { result: (await method(params, nonce)) ?? {} };
  } catch (error) {
    return error instanceof Refusal
      ? { refusal: error.message, code: error.code }
      : { fault: String(error?.stack ?? error) };
  }
}

async function once(method, request) {
  if (outcomes.has(request.id)) return outcomes.get(request.id);
  const reply = await attempt(method, request);
  outcomes.set(request.id, reply.result ? { result: { ...reply.result, graph: undefined, before: undefined } } : reply);
  if (outcomes.size > REMEMBERED) outcomes.delete(outcomes.keys().next().value);
  return reply;
}

function dispatch(request) {
  const { method, protocol } = request;
  if (!version?.endsWith(protocol)) return { version };
  if (method in ASIDE) return attempt(ASIDE[method], request);
  turn = turn
    .then(() => until(() => !isLoading(), LOAD_WAIT_MS))
    .then(() => (method in CHANGES ? once(CHANGES[method], request) : attempt(READS[method], request)));
  return turn;
}

async function hello() {
  const idle = focusedAt && (Date.now() - focusedAt) / 1000;
  const response = await post("hello", { client_id: api.clientId, version, idle });
  if (response.ok) version ??= (await response.json()).version;
}

let greeting;
function greet(focused) {
  if (focused) focusedAt = Date.now();
  // It fails while ComfyUI is down, and is sent again when the socket is back.
  greeting = hello().catch(() => {});
}

async function start() {
  await until(() => api.clientId && store().activeWorkflow?.changeTracker && !app.extensionManager.spinner);
  api.addEventListener("comfy_easel.request", async ({ detail }) => {
    if (!version) await greeting;
    await post(`reply/${detail.nonce}`, await dispatch(detail));
  });
  api.addEventListener("reconnected", () => greet(false));
  addEventListener("focus", () => greet(true));
  addEventListener("pointerdown", () => greet(true), true);
  restoreQuestions();
  greet(document.hasFocus());
}

// Not awaited: the first workflow is loaded only after every extension's set-up.
app.registerExtension({ name: "comfy-easel.bridge", setup: () => void start() });
