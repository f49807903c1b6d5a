// What the editor holds after a change, against what it was sent.
import { isDeepStrictEqual as isEqual } from "node:util";
import { stringifyJson } from "../../base/json.ts";
import type { NotKept } from "../../services/opened.ts";
import { type Difference, diffPrompts, pairById } from "../../workflow/diff.ts";
import { BOUNDARY, type Document, type Graph, linkOf, subgraphsOf } from "../../workflow/document.ts";
import { isLink, type Prompt } from "../../workflow/prompt.ts";

function graphsById(document: Document): Map<string, Graph> {
  return new Map<string, Graph>([["", document], ...subgraphsOf(document)]);
}

/**
 * A graph in a prompt's shape, without compiling it: each node's mode, its values as `value:<name>` and its links
 * as `link:<name>`. Links go by the port's name alone, since the editor may put ports in another order.
 */
function asPrompt({ nodes, links }: Graph, renamed?: Map<string, string>): Prompt {
  const idOf = (id: unknown): string => renamed?.get(String(id)) ?? String(id);
  const prompt: Prompt = {};
  const inputsOf = (id: unknown): Record<string, unknown> => {
    // Classes are left blank, so that a node which the editor gave a newer type still counts as kept.
    const node = prompt[idOf(id)] ?? { class_type: "", inputs: {} };
    prompt[idOf(id)] = node;
    return node.inputs;
  };
  // A subgraph's outputs take links as a node does.
  inputsOf(BOUNDARY.output);
  for (const { id, mode, widgets_values_named } of nodes) {
    inputsOf(id).mode = mode ?? 0;
    for (const [name, value] of Object.entries(widgets_values_named ?? {})) inputsOf(id)[`value:${name}`] = value;
  }
  const ports = new Map(nodes.map((node) => [String(node.id), node.inputs]));
  for (const { origin_id, target_id, target_slot } of (links ?? []).flatMap((saved) => (saved ? linkOf(saved) : []))) {
    const name = ports.get(String(target_id))?.[target_slot]?.name ?? target_slot;
    inputsOf(target_id)[`link:${name}`] = [idOf(origin_id), 0];
  }
  return prompt;
}

/** What the editor adds or fills in is no loss, and neither is a value that it does not report. */
function asLoss(difference: Difference): NotKept[] {
  const { node } = difference;
  if (difference.change !== "changed") return difference.change === "removed" ? [{ what: "node", node }] : [];
  const { from: sent, to: held } = difference;
  const [kind, ...name] = difference.input.split(":");
  const input = name.join(":");
  if (sent === undefined || sent === null) return [];
  if (kind === "link" && isLink(sent)) return [{ what: "link", node, input, from: sent[0] }];
  if (held === undefined) return [];
  return [
    kind === "mode"
      ? { what: "mode", node, sent: Number(sent), held: Number(held) }
      : { what: "value", node, input, sent, held },
  ];
}

/** On a load, the editor gives new ids to the nodes of a subgraph that share theirs with another's. It keeps their order. */
function newIds(sent: Graph, held: Graph): Map<string, string> {
  const typesOf = ({ nodes }: Graph): string[] => nodes.map(({ type }) => type);
  const isSameList = isEqual(typesOf(sent), typesOf(held));
  const heldIds = new Set(held.nodes.map(({ id }) => String(id)));
  const pairs = sent.nodes.map(({ id }, index) => [String(id), String(held.nodes[index]?.id)] as const);
  return new Map(isSameList ? pairs.filter(([id]) => !heldIds.has(id)) : []);
}

function compare(sent: Document, held: Document): NotKept[] {
  const heldGraphs = graphsById(held);
  return [...graphsById(sent)].flatMap(([id, graph]) => {
    const real = heldGraphs.get(id);
    // The editor drops a definition that nothing uses.
    if (!real) return [];
    const renamed = id ? newIds(graph, real) : new Map<string, string>();
    const [before, after] = [asPrompt(graph, renamed), asPrompt(real)];
    const found: NotKept[] = [
      ...diffPrompts(before, after, pairById(before, after)).flatMap(asLoss),
      ...Array.from(renamed, ([node, held]) => ({ what: "id" as const, node, held })),
    ];
    return id ? found.map((item) => ({ ...item, subgraph: String(graph.name ?? id) })) : found;
  });
}

/** Give `patched` if only the changes since `base` were sent: how `before` differed from that is the user's own editing. */
export function findNotKept(sent: Document, held: Document, patched?: { base: Document; before: Document }): NotKept[] {
  const isEdited = patched && patched.before !== patched.base;
  const usersOwn = new Set(isEdited ? compare(patched.base, patched.before).map((item) => stringifyJson(item)) : []);
  return compare(sent, held).filter((item) => !usersOwn.has(stringifyJson(item)));
}
