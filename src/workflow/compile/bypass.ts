// Which input a bypassed node passes on. That goes by position, and editors differ in how they order inputs.
import { compareVersions } from "../../base/semver.ts";
import type { Catalogue } from "../catalogue.ts";
import { type Document, type GraphNode, graphsOf, MODE } from "../document.ts";
import { AUTOGROW, type InputPort, inputSlots, outputPorts, slotType, typesFit } from "../nodes/ports.ts";
import { View } from "../view.ts";

/** The first editor known to keep inputs in their declared order, with a slot of its own before each growing group. */
const DECLARED_ORDER_SINCE = "1.62.0";

/** The order of 1.49. Sockets that a choice brings stay with their dropdown. */
function socketsFirst(view: View, node: GraphNode, made: InputPort[]): InputPort[] {
  const isLate = ({ name, widget }: InputPort): boolean => widget || !!view.widget(node, name.split(".")[0] as string);
  const slots = made.filter(({ type }) => type !== AUTOGROW);
  return [...slots.filter((slot) => !isLate(slot)), ...slots.filter(isLate)];
}

/** Whether the order of inputs could matter for a node that is bypassed, or that switching a group could bypass. */
export function dependsOnFrontend(document: Document, catalogue: Catalogue): boolean {
  const graphs = graphsOf(document);
  const hasGroups = graphs.some(({ groups }) => Array.isArray(groups) && groups.length > 0);
  const nodes = graphs.flatMap((graph) => graph.nodes).filter(({ type }) => catalogue.has(type));
  const takesAnyType = nodes.some(({ inputs }) => inputs?.some((slot) => slot?.type === "*"));
  const view = new View(document, catalogue);
  return nodes.some((node) => {
    if (!hasGroups && node.mode !== MODE.bypassed) return false;
    const { made } = inputSlots(view, node);
    const older = socketsFirst(view, node, made);
    if (made.every((slot, index) => slot === older[index])) return false;
    // Most workflows have groups, so those are asked about only if the order could decide between two inputs.
    const hasRivals = (output: { type: string }): boolean =>
      made.filter(({ type }) => typesFit(type, output.type)).length > 1;
    return node.mode === MODE.bypassed || takesAnyType || outputPorts(view, node).some(hasRivals);
  });
}

/** The input that a bypassed node passes to this output. It is chosen whether or not it is linked. */
export function bypassInput(view: View, node: GraphNode, slot: number, wanted: string): InputPort | undefined {
  const { frontend } = view.catalogue;
  const { made, others } = inputSlots(view, node);
  const isAsDeclared = frontend && compareVersions(frontend, DECLARED_ORDER_SINCE) >= 0;
  const inputs = [...(isAsDeclared ? made : socketsFirst(view, node, made)), ...others];
  if (wanted === "*") return inputs[slot] ?? inputs[0];
  const output = slotType(outputPorts(view, node)[slot]?.type);
  const fits = (input?: InputPort): boolean => !!input && typesFit(input.type, output) && typesFit(input.type, wanted);
  return fits(inputs[slot]) ? inputs[slot] : (inputs.find(({ type }) => type === wanted) ?? inputs.find(fits));
}
