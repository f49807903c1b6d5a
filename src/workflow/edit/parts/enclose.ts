// A whole workflow as one subgraph: its loaders of media become inputs, and what it saves becomes outputs.
import { Refusal } from "../../../base/errors.ts";
import type { Catalogue } from "../../catalogue.ts";
import { type Document, type GraphNode, isActive } from "../../document.ts";
import { Modes } from "../../groups/modes.ts";
import { quirkOf } from "../../nodes/quirks.ts";
import { findRole } from "../../parameters/roles.ts";
import { Wiring } from "../../parameters/wiring.ts";
import { isGroupNode } from "../../view.ts";
import { inletsOf } from "../ports.ts";
import { workOf } from "../same-work.ts";
import { EditSession } from "../session.ts";
import { addInput } from "../subgraph-ports.ts";
import { unwrapSubgraph } from "../unwrap.ts";
import { wrapNodes } from "../wrap.ts";
import { contentInto, leadsNowhere, loadersOf, outputsOf } from "./ends.ts";

const MAIN_ROLES =
  "positive_prompt negative_prompt seed steps cfg denoise width height length checkpoint diffusion_model";
/** The main values of a step that samples nothing. */
const MAIN_INPUTS = /^(scale_by|megapixels|model_name|multiplier)$/;
/** The editor makes choices and drops comments only in text that is not promoted. */
const REWRITTEN = /[{}]|\/[/*]/;

/** By the name that it gets, each main value that one widget decides. */
function mainWidgets({ view }: EditSession): [name: string, node: string, widget: string][] {
  const wiring = new Wiring(view.document, workOf(view), view.catalogue);
  const others = Map.groupBy(
    wiring.ports.filter(({ input }) => MAIN_INPUTS.test(input)),
    ({ input }) => input,
  );
  const candidates = [
    ...MAIN_ROLES.split(" ").map((role) => [role, findRole(wiring, role).flat()] as const),
    ...Array.from(others, ([name, ports]) => [name, ports.map((port) => wiring.slot(port))] as const),
  ];
  return candidates.flatMap(([name, slots]) => {
    const source = slots[0] && wiring.source(slots[0].origin);
    const isOne = new Set(slots.map((slot) => wiring.widgetKey(slot))).size === 1;
    // The editor shows no widget for a promoted member of a dynamic input, and would shift the values after it.
    return source?.path.length === 1 && isOne && !source.widget.includes(".")
      ? [[name, source.path[0] as string, source.widget]]
      : [];
  });
}

function promoteAll(session: EditSession, instance: GraphNode, widgets: ReturnType<typeof mainWidgets>): void {
  const inner = session.graph([String(instance.id)]);
  for (const [name, id, widget] of widgets) {
    const node = inner.nodes.get(id);
    const inlet =
      node && !quirkOf(node)?.role && inletsOf(inner, node).find((own) => own.name === widget && own.widget);
    if (!inlet || inner.wireAt(inlet) || REWRITTEN.test(String(session.view.widget(inlet.node, widget)?.value)))
      continue;
    inner.link(addInput(inner, instance, { name, type: inlet.type }).inside, inlet);
  }
  session.commit();
}

/** Gives the instance, and a copy of the document that holds its definitions. */
export function enclose(
  source: Document,
  catalogue: Catalogue,
  title: string,
): { instance: GraphNode; document: Document } {
  const session = new EditSession(source, catalogue);
  const { view } = session;
  const { document } = view;
  // Old group nodes are defined in the root graph's `extra`, which stays behind.
  for (const node of [...document.nodes]) {
    const contents = view.contents(node);
    if (contents && isGroupNode(contents)) unwrapSubgraph(session, { op: "unpack", node: String(node.id) });
  }
  const main = mainWidgets(session);
  const graph = session.graph([]);
  const { savers, previews } = outputsOf(graph);
  const loaders = loadersOf(graph);
  for (const node of previews) graph.remove(node);
  for (const node of loaders) for (const wire of graph.into(node)) graph.cut(wire);
  // As an input, it could be given the picture that is meant for the real one.
  const leftovers = savers.length ? loaders.filter((node) => leadsNowhere(graph, node)) : [];
  for (const node of leftovers) for (const wire of graph.outOf(node)) graph.cut(wire);
  for (const node of savers)
    for (const wire of new Set(graph.into(node)).difference(new Set(contentInto(graph, node)))) graph.cut(wire);
  const ends = new Set([...savers, ...previews, ...loaders]);
  const members = document.nodes.filter((node) => !ends.has(node));
  const [only, ...more] = members.filter((node) => quirkOf(node)?.role !== "inert");
  const isShared = loaders.some((node) =>
    graph.outOf(node).some(({ from }) => graph.outOf(node, from.slot).length > 1),
  );
  session.commit();
  if (!only) throw new Refusal("invalid_argument", "That workflow does nothing between loading and saving.");
  if (more.length === 0 && view.contents(only) && isActive(only) && !isShared) return { instance: only, document };

  // Below the root, the editor would run the inside of an instance that is off.
  for (const node of members.filter((own) => !isActive(own)))
    new Modes(view).set([String(node.id)], node.mode as number, true);
  wrapNodes(session, { op: "pack", nodes: members.map(({ id }) => String(id)), title });
  const instance = document.nodes.at(-1) as GraphNode;
  promoteAll(session, instance, main);
  return { instance, document };
}
