// Adding inputs and outputs to a subgraph, so that links can enter and leave it.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { GraphNode } from "../document.ts";
import type { EditableGraph, Inlet, Outlet } from "./editable-graph.ts";
import type { Operation } from "./operations.ts";
import { inletsOf, listPorts, type NamedOutlet, namedPorts, outletAt, portName } from "./ports.ts";
import { describeNode, type EditSession } from "./session.ts";

function freeName(wanted: string, taken: { name?: string }[] = []): string {
  // In an input's name, a dot marks a part of another input.
  const base = String(wanted).split(".").at(-1) || "value";
  const names = new Set(taken.map(({ name }) => name));
  let name = base;
  for (let count = 1; names.has(name); count++) name = `${base}_${count}`;
  return name;
}

/** A port for a link to an input that takes several types has the type of what comes in. */
export function portFor(from: NamedOutlet, { name, type }: Inlet): Pick<Inlet, "name" | "type"> {
  return { name, type: from.type !== "*" && /[*,]/.test(type) ? from.type : type };
}

/** A new input of the subgraph: its end on the inside, and its end on the instance. */
export function addInput(
  { entry }: EditableGraph,
  instance: GraphNode,
  like: Pick<Inlet, "name" | "type">,
  label?: string,
): { inside: Outlet; outside: Inlet } {
  const port = { name: freeName(like.name, entry.outputs), type: like.type, ...(label && { label }) };
  entry.outputs ??= [];
  instance.inputs = [...(instance.inputs ?? []), { ...port, link: null }];
  return {
    inside: { node: entry, slot: entry.outputs.push({ ...port, links: [] }) - 1 },
    outside: { ...port, node: instance },
  };
}

/** The instance's output that carries this inner one. */
export function outputFor(graph: EditableGraph, instance: GraphNode, from: NamedOutlet): NamedOutlet {
  const { exit } = graph;
  const known = graph.outOf(from.node, from.slot).find(({ node }) => node === exit);
  if (known) return { ...from, node: instance, slot: exit.inputs?.indexOf(known.input) as number };
  const port = { name: freeName(from.name, exit.inputs), type: from.type };
  graph.link(from, { ...port, node: exit });
  const slot = (exit.inputs?.length as number) - 1;
  instance.outputs = (exit.inputs ?? []).map(
    ({ name, type }, at) => instance.outputs?.[at] ?? { name, type, links: [] },
  );
  return { ...port, node: instance, slot };
}

export function promote(session: EditSession, { target, title }: Operation): void {
  if (!target)
    throw new Refusal("invalid_argument", 'It needs a target: an input of a node in a subgraph, such as "12:3.steps".');
  const end = session.end(target);
  const { graph, node } = end;
  if (graph.path.length === 0 || graph.isBoundary(node)) {
    throw new Refusal(
      "invalid_argument",
      `${describeNode(session.label(end))} is not inside a subgraph. Pack it into one first.`,
    );
  }
  const inlets = namedPorts(end, inletsOf(graph, node), "input");
  const [inlet] = inlets;
  if (!inlet || inlets.length > 1)
    throw new Refusal("invalid_argument", `Name one input of ${quote(target)}: ${listPorts(inlets)}.`);
  // Editor 1.62 gives such a widget no place on the instance, so each value after it would move up by one.
  if (inlet.name.includes(".") && session.view.widget(node, inlet.name)) {
    const owner = quote(inlet.name.split(".")[0]);
    throw new Refusal(
      "unsupported",
      `${portName(graph, inlet)} exists only for one choice of ${owner}, so it cannot be promoted by itself. Set it inside the subgraph.`,
    );
  }
  const wire = graph.wireAt(inlet);
  if (wire) {
    const feeder = portName(graph, outletAt(graph, wire.from));
    throw new Refusal("conflict", `${portName(graph, inlet)} is already fed by ${feeder}. Disconnect it first.`);
  }
  const outer = session.at(graph.path);
  const { inside, outside } = addInput(graph, outer.node, inlet, title);
  graph.link(inside, inlet);
  session.changes.push({ kind: "promoted", input: portName(graph, inlet), to: portName(outer.graph, outside) });
}
