// Taking a link through the wall of a subgraph, by a port that is made for it.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { GraphNode } from "../document.ts";
import type { Board, Inlet, Outlet } from "./board.ts";
import { describeNode, type Editor } from "./editor.ts";
import type { Operation } from "./operations.ts";
import { inletsOf, listPorts, type NamedOutlet, namedPorts, outletAt, portName } from "./ports.ts";

function freeName(wanted: string, taken: { name?: string }[] = []): string {
  // A dot would make it a member of another input.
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
  { entry }: Board,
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
export function outputFor(board: Board, instance: GraphNode, from: NamedOutlet): NamedOutlet {
  const { exit } = board;
  const known = board.outOf(from.node, from.slot).find(({ node }) => node === exit);
  if (known) return { ...from, node: instance, slot: exit.inputs?.indexOf(known.input) as number };
  const port = { name: freeName(from.name, exit.inputs), type: from.type };
  board.link(from, { ...port, node: exit });
  const slot = (exit.inputs?.length as number) - 1;
  instance.outputs = (exit.inputs ?? []).map(
    ({ name, type }, at) => instance.outputs?.[at] ?? { name, type, links: [] },
  );
  return { ...port, node: instance, slot };
}

export function promote(editor: Editor, { target, title }: Operation): void {
  if (!target)
    throw new Refusal("invalid_argument", 'It needs a target: an input of a node in a subgraph, such as "12:3.steps".');
  const end = editor.end(target);
  const { board, node } = end;
  if (board.path.length === 0 || board.isBoundary(node)) {
    throw new Refusal(
      "invalid_argument",
      `${describeNode(editor.label(end))} is not inside a subgraph. Pack it into one first.`,
    );
  }
  const inlets = namedPorts(end, inletsOf(board, node), "input");
  const [inlet] = inlets;
  if (!inlet || inlets.length > 1)
    throw new Refusal("invalid_argument", `Name one input of ${quote(target)}: ${listPorts(inlets)}.`);
  const wire = board.wireAt(inlet);
  if (wire) {
    const feeder = portName(board, outletAt(board, wire.from));
    throw new Refusal("conflict", `${portName(board, inlet)} is already fed by ${feeder}. Disconnect it first.`);
  }
  const outer = editor.at(board.path);
  const { inside, outside } = addInput(board, outer.node, inlet, title);
  board.link(inside, inlet);
  editor.changes.push({ kind: "promoted", input: portName(board, inlet), to: portName(outer.board, outside) });
}
