// Replacing a subgraph instance, or an old group node, by what it holds.
import { Refusal } from "../../base/errors.ts";
import type { Compiled } from "../compile/index.ts";
import { graphsOf, isActive, type Subgraph } from "../document.ts";
import { boxOf } from "../layout/boxes.ts";
import { writeWidget } from "../nodes/write.ts";
import { literally } from "../parameters/choices.ts";
import { isLink } from "../prompt.ts";
import { unwrap } from "../validate/values.ts";
import { isGroupNode, type View } from "../view.ts";
import { writeAt } from "../widgets.ts";
import { EditableGraph, unlinked } from "./editable-graph.ts";
import type { Operation } from "./operations.ts";
import { settleNear } from "./place.ts";
import { inletAt, outletAt } from "./ports.ts";
import { changedWork, type Renaming, requireSameWork, workOf } from "./same-work.ts";
import { idsOf } from "./select.ts";
import { describeNode, type EditSession, type Placed } from "./session.ts";

/** Gives the inner widgets the values that the instance showed for them. */
function copyValuesInward({ graph, node: instance }: Placed, inner: EditableGraph): void {
  const { view } = graph;
  for (const { name, value, control, inner: [id = "", own = ""] = [] } of view.widgets(instance)) {
    const slot = inner.entry.outputs?.findIndex((port) => port.name === name) ?? -1;
    const wired = inner.outOf(inner.entry, slot).map(({ node, input }) => ({ node, name: input.name }));
    // A link from outside overrides the instance's value.
    if (graph.wireAt({ node: instance, name })) continue;
    for (const target of slot < 0 ? [{ node: inner.nodes.get(id), name: own }] : wired) {
      const widget = target.node && view.widget(target.node, target.name);
      if (!target.node || !widget) continue;
      if (widget.value !== value) writeWidget(view, target.node, widget, value);
      // Only a group node keeps control modes of its own.
      const widgets = view.widgets(target.node);
      const next = widgets[widgets.findIndex((other) => other.name === target.name) + 1];
      if (control && widget.control && control !== widget.control && !id && next)
        writeWidget(view, target.node, next, control);
    }
  }
}

/** The editor sends text on an instance as it stands, but rewrites it on an ordinary node, so it is escaped. */
function restoreValues(view: View, before: Compiled, renamed: Renaming): void {
  const after = workOf(view);
  for (const found of changedWork(before, after, renamed)) {
    if (found.change !== "changed") continue;
    const { node, old_node = node, input, from: value } = found;
    const source = after.sources.get(node)?.get(input);
    if (!source || value === undefined || isLink(value) || before.sources.get(old_node)?.get(input)?.expands) continue;
    writeAt(view, source, source.expands ? literally(String(value)) : unwrap(value));
  }
}

export function unwrapSubgraph(session: EditSession, { node: name }: Operation): void {
  const { view } = session;
  if (!name) throw new Refusal("invalid_argument", "It needs the node to unpack.");
  const before = workOf(view);
  const placed = session.at(session.pathOf(name));
  const { graph, node: instance } = placed;
  const shared = view.contents(instance);
  if (!shared) throw new Refusal("invalid_argument", `${describeNode(session.label(placed))} is not a subgraph.`);
  const { nodes, groups = [], links, inputs, outputs } = shared;
  const copy: Subgraph = structuredClone({ id: "", nodes, groups, links, inputs, outputs });
  const inner = new EditableGraph(view, copy, [...graph.path, String(instance.id)], session.ids);
  copyValuesInward(placed, inner);

  const wires = inner.wires.map((wire) => ({
    from: outletAt(inner, wire.from),
    to: inletAt(inner, wire),
    slot: wire.node.inputs?.indexOf(wire.input),
  }));
  const leaving = graph.outOf(instance).map((wire) => ({ slot: wire.from.slot, to: inletAt(graph, wire) }));
  const entering = new Map(graph.into(instance).map(({ input, from }) => [input.name, from]));
  const label = session.label(placed);
  graph.remove(instance);

  // Ids stay unless another instance goes on using them.
  const graphs = graphsOf(view.document);
  const stays =
    isGroupNode(shared) ||
    graphs.some((graph) => graph.nodes.some((node) => node !== instance && node.type === instance.type));
  const ids = new Map<string, string>();
  for (const node of copy.nodes) {
    const old = String(node.id);
    if (stays || graph.nodes.has(old) || old === String(instance.id)) node.id = session.ids.nextNode();
    ids.set(old, String(node.id));
    if (!isActive(instance)) node.mode = isActive(node) ? instance.mode : node.mode;
    graph.add(unlinked(node));
  }
  for (const { from, to, slot } of wires) {
    const outlet = from.node === inner.entry ? entering.get(from.name) : from;
    const inlets = to.node === inner.exit ? leaving.filter((own) => own.slot === slot).map((own) => own.to) : [to];
    if (outlet && outlet.node !== instance) for (const inlet of inlets) graph.link(outlet, inlet);
  }
  const copiedGroups = (copy.groups ?? []).map((group) => ({ ...group, id: session.ids.nextGroup() }));
  if (copiedGroups.length) graph.saved.groups = [...(graph.saved.groups ?? []), ...copiedGroups];
  settleNear({ graph, nodes: copy.nodes, groups: copiedGroups }, boxOf(instance));
  session.changes.push({ kind: "unwrapped", subgraph: label, nodes: idsOf({ graph, nodes: copy.nodes }) });
  session.commit();
  view.prune([instance.type]);

  const prefix = `${inner.path.join(":")}:`;
  const renamed = (id: string): string => {
    const [first = "", ...rest] = id.slice(prefix.length).split(":");
    return id.startsWith(prefix) ? [...graph.path, ids.get(first), ...rest].join(":") : id;
  };
  restoreValues(view, before, renamed);
  const advice = isActive(instance)
    ? "Where an input with no widget takes a value from the instance, link a Primitive node to that port first. Set, Get and Use Everywhere can also reach further once unpacked."
    : "Make it active first.";
  requireSameWork(view, before, renamed, advice);
}
