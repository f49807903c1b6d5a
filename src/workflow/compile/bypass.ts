// Which input a bypassed node passes on. That goes by position, and editors differ in how they order inputs.
import { compareVersions } from "../../base/semver.ts";
import type { Catalogue } from "../catalogue.ts";
import { type Document, type GraphNode, graphsOf, MODE } from "../document.ts";
import { declaredInputs } from "../nodes/declared.ts";
import { type InputPort, inputPorts, outputPorts, slotType, typesFit } from "../nodes/ports.ts";
import type { View } from "../view.ts";

/** The first editor known to keep inputs in their declared order. 1.49 puts sockets before widgets. */
const DECLARED_ORDER_SINCE = "1.62.0";

/** Whether a node that is bypassed, or that switching a group could bypass, declares a widget before a socket. */
export function dependsOnFrontend(document: Document, catalogue: Catalogue): boolean {
  const hasGroups = graphsOf(document).some(({ groups }) => Array.isArray(groups) && groups.length > 0);
  return graphsOf(document).some(({ nodes }) =>
    nodes.some(({ mode, type }) => {
      const def = (hasGroups || mode === MODE.bypassed) && catalogue.get(type);
      if (!def) return false;
      const inputs = declaredInputs(def);
      const isWidget = inputs.map(({ kind, socketOnly }) => Boolean(kind) && !socketOnly);
      if (!isWidget.includes(true) || isWidget.indexOf(true) > isWidget.lastIndexOf(false)) return false;
      // Most workflows have groups, so those are asked about only if the order could decide between two inputs.
      const hasRivals = (output: unknown): boolean =>
        inputs.filter(({ type }) => typesFit(type, slotType(output as string))).length > 1;
      return mode === MODE.bypassed || def.output?.some(hasRivals);
    }),
  );
}

/** The input that a bypassed node passes to this output. It is chosen whether or not it is linked. */
export function bypassInput(view: View, node: GraphNode, slot: number, wanted: string): InputPort | undefined {
  const { frontend } = view.catalogue;
  const inputs = inputPorts(view, node, !!frontend && compareVersions(frontend, DECLARED_ORDER_SINCE) >= 0);
  if (wanted === "*") return inputs[slot] ?? inputs[0];
  const output = slotType(outputPorts(view, node)[slot]?.type);
  const fits = (input?: InputPort): boolean => !!input && typesFit(input.type, output) && typesFit(input.type, wanted);
  return fits(inputs[slot]) ? inputs[slot] : (inputs.find(({ type }) => type === wanted) ?? inputs.find(fits));
}
