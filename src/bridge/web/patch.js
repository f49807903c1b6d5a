// Changing the graph in place, as the mouse and keyboard would. It takes no load, so open boxes and menus stay.
import { allNodes, app, graphAt, isSame, serialize, tracker } from "./editor.js";
import { addStep, capture, record } from "./history.js";
import { requireWorkflow, snapshot } from "./snapshot.js";
import { beforeTouching } from "./user.js";

function widgetOf(node, name) {
  const [widget, namesake] = node.widgets?.filter((candidate) => candidate.name === name) ?? [];
  return namesake ? undefined : widget;
}

export function setWidget(node, name, value) {
  const widget = widgetOf(node, name);
  const { value: was, options } = widget;
  widget.value = value;
  if (options?.property && options.property in node.properties) node.setProperty(options.property, value);
  widget.callback?.(value, app.canvas, node, app.canvas.graph_mouse);
  node.onWidgetChanged?.(name, value, was, widget);
}

function addNode({ graph, id }, saved) {
  const node = Object.assign(LiteGraph.createNode(saved.type), { id, pos: saved.pos });
  graph.add(node);
  const inputs = saved.inputs?.map((input) => ({ ...input, link: null }));
  const outputs = saved.outputs?.map((output) => ({ ...output, links: null }));
  node.configure({ ...saved, ...(inputs && { inputs }), ...(outputs && { outputs }) });
  node.expandToFitContent();
}

/** What removing a node would lose. */
const worthOf = (saved) => saved && [saved.widgets_values, saved.outputs?.map(({ links }) => links?.length ?? 0)];
const groupOf = ({ graph, id }) => graph.groups.find((group) => String(group.id) === id);
const plain = (key) => ({
  get: ({ node }) => node[key],
  set: ({ node }, value) => Object.assign(node, { [key]: value }),
});

/** How to read and write each kind of field. `holds` stands in for `get` where the test is not plain equality. */
const KINDS = {
  node: {
    holds: ({ node, id }, saved) =>
      saved
        ? !node.ignore_remove && isSame(worthOf(node.serialize()), worthOf(saved))
        : !allNodes().some((other) => String(other.id) === id),
    set: (at, saved) => (saved ? addNode(at, saved) : at.node && at.graph.remove(at.node)),
  },
  value: {
    get: ({ node, name }) => widgetOf(node, name).value,
    set: ({ node, name }, value) => setWidget(node, name, value),
  },
  link: {
    get({ graph, node, name }) {
      const link = graph.links.get(node?.inputs.find((input) => input.name === name)?.link);
      return link && [String(link.origin_id), link.origin_slot];
    },
    set({ graph, node, name }, from) {
      const slot = node.findInputSlot(name);
      if (slot < 0) return;
      if (from) graph.getNodeById(from[0]).connect(from[1], node, slot);
      else node.disconnectInput(slot);
    },
  },
  title: {
    get: ({ node }) => node.serialize().title,
    set: ({ node }, title) => Object.assign(node, { title: title ?? node.constructor.title }),
  },
  mode: plain("mode"),
  color: plain("color"),
  bgcolor: plain("bgcolor"),
  pos: { ...plain("pos"), get: ({ node }) => [...node.pos] },
  size: { holds: () => true, set: ({ node }, size) => node.setSize(size) },
  collapsed: {
    get: ({ node }) => Boolean(node.flags.collapsed),
    set: ({ node }, collapsed) => Boolean(node.flags.collapsed) !== collapsed && node.collapse(true),
  },
  property: {
    get: ({ node, name }) => node.properties[name],
    set: ({ node, name }, value) =>
      value === undefined ? delete node.properties[name] : node.setProperty(name, value),
  },
  group: {
    holds: (at, saved) => isSame(groupOf(at)?.serialize().bounding, saved?.bounding),
    set(at, saved) {
      const known = groupOf(at);
      if (!saved) return at.graph.remove(known);
      const group = known ?? new LiteGraph.LGraphGroup();
      group.configure(saved);
      if (!known) at.graph.add(group);
    },
  },
};

function placeOf({ path, name }) {
  const [graph, id] = [graphAt(path.slice(0, -1)), path.at(-1)];
  return { graph, id, name, node: graph.getNodeById(id) };
}

function holds(step, value) {
  const kind = KINDS[step.kind];
  return kind.holds?.(placeOf(step), value) ?? isSame(kind.get(placeOf(step)), value);
}

const set = (step, value) => KINDS[step.kind].set(placeOf(step), value);
const isRemoval = ({ kind, value }) => kind === "node" && !value;

/** All of the steps, or none. Removals come last, since they are the one thing that cannot be put back. */
function apply(steps) {
  const begun = [];
  try {
    if (!steps.every((step) => holds(step, step.was))) return false;
    for (const step of steps.filter((step) => !isRemoval(step))) {
      begun.unshift(step);
      set(step, step.value);
    }
    // A node may turn a link down.
    if (!steps.every((step) => step.kind !== "link" || holds(step, step.value))) throw new Error("A link was refused.");
  } catch {
    for (const step of begun) set(step, step.was);
    return false;
  }
  for (const step of steps.filter(isRemoval)) set(step);
  return true;
}

/** Nothing is awaited between the two snapshots, so no key press can pass for a part of our edit. */
export async function patch({ workflow, stamp, steps, undoes }) {
  const idsOf = (test) => steps.filter(test).map(({ path }) => path.at(-1));
  await beforeTouching({
    rewrites: idsOf(({ kind }) => kind === "value" || kind === "title"),
    removes: idsOf(isRemoval),
  });
  requireWorkflow(workflow);
  const state = serialize();
  const before = snapshot(state);
  capture(state);
  const history = tracker();
  // Otherwise each link, and any widget's callback, could record a step of its own.
  history.changeCount++;
  try {
    if (!apply(steps)) return { ...snapshot(), stale: true };
  } finally {
    history.changeCount--;
    app.canvas.setDirty(true, true);
  }
  if (steps.length > 0) addStep(state, { undoes });
  return { ...record(before, { undoes }), before: before.stamp === stamp ? undefined : before.graph };
}
