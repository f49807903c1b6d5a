// The editor's own tabs: one for each open workflow.
import { api, app, copy, Refusal, store, ui } from "./editor.js";
import { keepingPlace } from "./graph.js";
import { capture } from "./history.js";
import { requireWorkflow, snapshot } from "./snapshot.js";
import { isUnsaved, noteCopy } from "./unsaved.js";
import { beforeLoading } from "./user.js";
import { describeView, enter, fit } from "./view.js";

const QUIETLY = { skipAssetScans: true, silentAssetErrors: true, checkForRerouteMigration: false };

/** After a reload of the page, a tab knows nothing of its unsaved changes until it is loaded. */
const loadAll = () => Promise.allSettled(store().openWorkflows.map((workflow) => workflow.isLoaded || workflow.load()));
/** One that cannot be loaded may have lost its file, and kept its changes. */
const isAtRisk = (workflow) => !workflow.isLoaded || isUnsaved(workflow);

export async function list() {
  await loadAll();
  capture();
  const workflows = store().openWorkflows.map((workflow) => ({
    path: workflow.path,
    active: store().isActive(workflow),
    saved: !workflow.isTemporary,
    modified: workflow.isModified,
  }));
  return { ...snapshot(), workflows, hidden: document.hidden, ...describeView() };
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
  const workflow = await find(path);
  if (!workflow) throw new Refusal(`The editor does not know ${JSON.stringify(path)}.`);
  if (!workflow.isLoaded) await workflow.load();
  if (!store().isActive(workflow)) await beforeLoading();
  await show(workflow);
  return list();
}

export async function openNew({ graph, name }) {
  await beforeLoading();
  capture();
  // Given only a name, the load would take over an open tab of that name.
  const workflow = store().createNewTemporary(`${name}.json`, graph);
  await show(store().getWorkflowByPath(workflow.path));
  capture();
  noteCopy(store().activeWorkflow);
  fit(app.canvas.graph.nodes);
  return snapshot();
}

async function requireUnchangedOnDisk({ path, originalContent }) {
  const response = await api.getUserData(path, { cache: "no-store" });
  if (response.ok && (await response.text()) !== originalContent)
    throw new Refusal(`Nothing was saved: ${path} has changed since this tab opened it. Save under another name.`);
}

/** Under a new path, a saved workflow is copied: its file stays as it is. */
async function moveTo(path) {
  // Older editors lose their way if such a load begins inside a subgraph.
  await enter([]);
  const workflow = store().activeWorkflow;
  if (!workflow.isTemporary) {
    store().saveAs(workflow, path);
    return show(store().getWorkflowByPath(path));
  }
  await store().renameWorkflow(workflow, path);
  // Newer editors file a run's errors under the path that the graph was loaded with.
  await present(workflow);
}

export async function save({ workflow, path }) {
  const { path: from, isTemporary } = store().activeWorkflow;
  if (path !== from) {
    await store().syncWorkflows();
    if (store().getWorkflowByPath(path)) throw new Refusal(`Nothing was saved: ${path} exists. Choose another name.`);
    await beforeLoading();
  } else if (!isTemporary) await requireUnchangedOnDisk(store().activeWorkflow);
  requireWorkflow(workflow);
  capture();
  if (path !== from) await keepingPlace(() => moveTo(path));
  await store().saveWorkflow(store().getWorkflowByPath(path));
  return list();
}

export async function close({ path }) {
  await loadAll();
  const workflow = store().getWorkflowByPath(path);
  capture();
  if (store().isActive(workflow) && !isAtRisk(workflow)) await beforeLoading().then(() => capture());
  if (isAtRisk(workflow))
    throw new Refusal(`${JSON.stringify(workflow.filename)} has unsaved work, so it stays open. Save it first.`);
  if (store().isActive(workflow)) {
    const next = store().openWorkflows.findLast((other) => other.path !== path);
    await (next ? show(next) : ui().command.execute("Comfy.NewBlankWorkflow"));
  }
  await store().closeWorkflow(workflow);
  return list();
}

export async function reload() {
  await loadAll();
  await beforeLoading();
  capture();
  // The editor itself brings back an untouched workflow that was never saved, unless that is switched off.
  const restores = ui().setting.get("Comfy.Workflow.Persist");
  const isKept = ({ isTemporary, isModified, changeTracker }) =>
    restores && isTemporary && !isModified && !changeTracker?.undoQueue.length;
  const atRisk = store().openWorkflows.filter(
    (workflow) => workflow.isLoaded && isUnsaved(workflow) && !isKept(workflow),
  );
  const names = atRisk.map(({ filename }) => JSON.stringify(filename)).join(", ");
  if (names) throw new Refusal(`The tab was not reloaded: there is unsaved work in ${names}. Save that first.`);
  // Late enough for the reply to leave.
  setTimeout(() => location.reload(), 200);
}
