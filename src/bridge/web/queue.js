// Pressing Run, and passing on what ComfyUI then tells this tab about the job.
import { api, app, graphAt, isSame, post, Refusal, tracker, until } from "./editor.js";
import { setWidget } from "./patch.js";
import { requireWorkflow, snapshot } from "./snapshot.js";

const BUSY_WAIT_MS = 10_000;

/** By job id: the nonce of the request that queued it. */
const followed = new Map();
let running;
/** By job and type: the latest news not yet passed on. A busy page would fall ever further behind with all of it. */
const unsent = new Map();
let echoes = Promise.resolve();

async function flush() {
  for (const [key, { nonce, ...news }] of unsent) {
    unsent.delete(key);
    await post(`echo/${nonce}`, news).catch(() => {});
  }
}

function echo(type, data) {
  const [nonce, key] = [followed.get(data.prompt_id), type + data.prompt_id];
  if (!nonce) return;
  unsent.delete(key);
  unsent.set(key, { nonce, type, data });
  echoes = echoes.then(flush);
}

api.addEventListener("execution_start", ({ detail }) => {
  running = detail.prompt_id;
});
api.addEventListener("progress", ({ detail }) => echo("progress", detail));
api.addEventListener("executing", ({ detail }) => {
  echo("executing", { prompt_id: running, node: detail });
  if (detail === null) followed.delete(running);
});

/** A number stays as it was written, since this page's numbers cannot hold a 64-bit seed. */
function keepDigits(_key, value, context) {
  return typeof value === "number" && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

/** The editor's prompt with the pins on it. `classes` are the nodes that were checked and agreed to. */
function pinned(prompt, { classes, added, removed, inputs }) {
  for (const id of removed) delete prompt[id];
  Object.assign(prompt, added);
  const unchecked = Object.keys({ ...prompt, ...classes }).find((id) => prompt[id]?.class_type !== classes[id]);
  if (unchecked) {
    throw new Refusal(
      `Nothing was queued: for node ${unchecked}, the editor would send something other than what was checked. A node pack's script may be rewriting the graph; the user can press Run.`,
    );
  }
  for (const { node, input, json } of inputs) prompt[node].inputs[input] = json && JSON.parse(json, keepDigits);
  return prompt;
}

/** The editor can be set to step its seeds just before a run. The workflow that the pictures carry gets those too. */
function catchUp(ours, was, now) {
  const nodesOf = (graph) => [graph, ...(graph.definitions?.subgraphs ?? [])].flatMap(({ nodes }) => nodes);
  const [before, after] = [was, now].map((graph) => new Map(nodesOf(graph).map((node) => [node.id, node])));
  for (const node of nodesOf(ours)) {
    for (const form of ["widgets_values", "widgets_values_named"]) {
      for (const [key, value] of Object.entries(after.get(node.id)?.[form] ?? {}))
        if (node[form] && isSame(node[form][key], before.get(node.id)?.[form]?.[key])) node[form][key] = value;
    }
  }
  return ours;
}

/** Notes these widgets' values, and returns how to put back any that the run has stepped. */
function holdValues(addresses) {
  const held = addresses.map(({ path, widget: name }) => {
    const node = graphAt(path.slice(0, -1))?.getNodeById(path.at(-1));
    const widget = node?.widgets?.find((candidate) => candidate.name === name);
    return { node, widget, value: widget?.value };
  });
  return () => {
    for (const { node, widget, value } of held) if (widget?.value !== value) setWidget(node, widget.name, value);
  };
}

/** Node packs rewrite a prompt at every stage of the Run button's path, so the pins go on as it leaves the page. */
export async function queue({ workflow, stamp, id, pins, embedded, partnerKey }, nonce) {
  // While the editor is queueing, it would take our press and submit it later, unpinned.
  if (!(await until(() => !(app.processingQueue ?? app.queueSubmission?.processingQueue), BUSY_WAIT_MS)))
    throw new Refusal("Nothing was queued: the editor is busy queueing something else. Try again.");
  requireWorkflow(workflow);
  const now = snapshot();
  if (stamp && now.stamp !== stamp) return { ...now, stale: true };

  const { fetchApi } = api;
  let sending;
  let sent;
  async function send(route, options) {
    const body = JSON.parse(options.body);
    body.prompt = pinned(body.prompt, pins);
    sent = pins.free.map(({ node, input }) => body.prompt[node].inputs[input]);
    body.prompt_id = id;
    body.extra_data.extra_pnginfo.workflow = catchUp(embedded, now.graph, body.extra_data.extra_pnginfo.workflow);
    if (!body.extra_data.auth_token_comfy_org) body.extra_data.api_key_comfy_org ??= partnerKey;
    followed.set(id, nonce);
    return fetchApi.call(api, route, { ...options, body: JSON.stringify(body) });
  }
  api.fetchApi = (route, options) => {
    if (sending || route !== "/prompt" || options?.method !== "POST") return fetchApi.call(api, route, options);
    sending = send(route, options);
    return sending.then((response) => response.clone());
  };
  const [history, restoreValues] = [tracker(), holdValues(pins.held)];
  history.beforeChange();
  try {
    await app.queuePrompt(0, 1);
  } finally {
    api.fetchApi = fetchApi;
    restoreValues();
    history.afterChange();
  }
  if (!sending) throw new Refusal("Nothing was queued: the editor did not send the workflow. It may be showing why.");
  const response = await sending;
  return { ...snapshot(), sent, verdict: await response.json().catch(() => ({ error: `HTTP ${response.status}` })) };
}
