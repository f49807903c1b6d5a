// The editor's own tabs: one for each open workflow.
import { api, app, copy, Refusal, store, ui } from "./editor.js";
import { capture } from "./graph.js";
import { identity, requireWorkflow, snapshot } from "./snapshot.js";
import { handsOff } from "./user.js";
import { describeView, fit } from "./view.js";

const QUIETLY = { skipAssetScans: true, silentAssetErrors: true, checkForRerouteMigration: false };

/** What each tab held when we opened it from a source which still exists. Closing it unchanged loses nothing. */
const copies = new WeakMap();

/** The editor goes on adjusting sizes after a load, and counts that as a change. */
function contentOf(graph) {
  // A widget or a property can be called `size` too.
  return JSON.stringify(graph, function (key, value) {
    return (key === "size" && "pos" in this) || (key === "ds" && this === graph.extra) ? undefined : value;
  });
}

/** A workflow that was never saved is unsaved work even if it has not been touched. */
function isUnsaved(workflow) {
  const { isTemporary, isModified, changeTracker, activeState } = workflow;
  if (isTemporary && copies.has(changeTracker)) return copies.get(changeTracker) !== contentOf(activeState);
  return isModified || (isTemporary && activeState?.nodes.length !== 0);
}

export function list() {
  capture();
  const workflows = store().openWorkflows.map((workflow) => ({
    path: workflow.path,
    active: store().isActive(workflow),
    saved: !workflow.isTemporary,
    modified: workflow.isModified,
  }));
  return { workflows, workflow: identity(), hidden: document.hidden, ...describeView() };
}

const present = (workflow) => app.loadGraphData(copy(workflow.activeState), true, true, workflow, QUIETLY);

async function show(workflow) {
  if (store().isActive(workflow)) return;
  capture();
  if (!workflow.isLoaded) await workflow.load();
  // The load takes what it loads for the saved state, after which unsaved work would look saved.
  const saved = workflow.isModified && workflow.changeTracker.initialState;
  await present(workflow);
  if (!saved) return;
  workflow.changeTracker.initialState = saved;
  workflow.changeTracker.updateModified();
}

async function find(path) {
  if (!store().getWorkflowByPath(path)) await store().syncWorkflows();
  return store().getWorkflowByPath(path);
}

export async function switchTo({ path }) {
  await handsOff();
  const workflow = await find(path);
  if (!workflow) throw new Refusal(`The editor does not know ${JSON.stringify(path)}.`);
  await show(workflow);
  return list();
}

export async function openNew({ graph, name }) {
  await handsOff();
  capture();
  // Given only a name, the load would take over an open tab of that name.
  const workflow = store().createNewTemporary(`${name}.json`, graph);
  await show(store().getWorkflowByPath(workflow.path));
  capture();
  copies.set(store().activeWorkflow.changeTracker, contentOf(store().activeWorkflow.activeState));
  fit(app.canvas.graph.nodes);
  return snapshot();
}

async function requireUnchangedOnDisk({ path, originalContent }) {
  const response = await api.getUserData(path, { cache: "no-store" });
  if (response.ok && (await response.text()) !== originalContent)
    throw new Refusal(`Nothing was saved: ${path} has changed since this tab opened it. Save under another name.`);
}

/** Under a new path, a saved workflow is copied: its file stays as it is. */
export async function save({ workflow: expected, path }) {
  requireWorkflow(expected);
  capture();
  let workflow = store().activeWorkflow;
  const from = workflow.path;
  if (path === from && !workflow.isTemporary) {
    await requireUnchangedOnDisk(workflow);
  } else {
    await store().syncWorkflows();
    const taken = store().getWorkflowByPath(path);
    if (taken && path !== from) throw new Refusal(`Nothing was saved: ${path} exists. Choose another name.`);
    if (!workflow.isTemporary) {
      store().saveAs(workflow, path);
      workflow = store().getWorkflowByPath(path);
      await show(workflow);
    } else if (path !== from) {
      await store().renameWorkflow(workflow, path);
      // Newer editors file a run's errors under the path that the graph was loaded with.
      await present(workflow);
    }
  }
  await store().saveWorkflow(workflow);
  return list();
}

export async function close({ path }) {
  await handsOff();
  capture();
  const workflow = store().getWorkflowByPath(path);
  if (isUnsaved(workflow))
    throw new Refusal(`${JSON.stringify(workflow.filename)} has unsaved work, so it stays open. Save it first.`);
  if (store().isActive(workflow)) {
    const next = store().openWorkflows.findLast((other) => other.path !== path);
    await (next ? show(next) : ui().command.execute("Comfy.NewBlankWorkflow"));
  }
  await store().closeWorkflow(workflow);
  return list();
}

export function reload() {
  capture();
  // The editor itself brings back an untouched workflow that was never saved, unless that is switched off.
  const restores = ui().setting.get("Comfy.Workflow.Persist");
  const atRisk = store().openWorkflows.filter((workflow) => (restores ? workflow.isModified : isUnsaved(workflow)));
  const names = atRisk.map(({ filename }) => JSON.stringify(filename)).join(", ");
  if (names) throw new Refusal(`The tab was not reloaded: there is unsaved work in ${names}. Save that first.`);
  // Late enough for the reply to leave.
  setTimeout(() => location.reload(), 200);
}
