// What the editor holds after a change, against what it was sent.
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
function asPrompt({ nodes, links }: Graph): Prompt {
  const prompt: Prompt = {};
  const inputsOf = (id: unknown): Record<string, unknown> => {
    // Classes are left blank, so that a node which the editor gave a newer type still counts as kept.
    const node = prompt[String(id)] ?? { class_type: "", inputs: {} };
    prompt[String(id)] = node;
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
    inputsOf(target_id)[`link:${name}`] = [String(origin_id), 0];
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

function compare(sent: Document, held: Document): NotKept[] {
  const heldGraphs = graphsById(held);
  return [...graphsById(sent)].flatMap(([id, graph]) => {
    const real = heldGraphs.get(id);
    // The editor drops a definition that nothing uses.
    if (!real) return [];
    const [before, after] = [asPrompt(graph), asPrompt(real)];
    const found = diffPrompts(before, after, pairById(before, after)).flatMap(asLoss);
    return id ? found.map((item) => ({ ...item, subgraph: String(graph.name ?? id) })) : found;
  });
}

/** Give `base` if only the changes since then were sent: what else differs is the user's own editing. */
export function findNotKept(sent: Document, held: Document, base?: Document): NotKept[] {
  const usersOwn = new Set(base && compare(base, held).map((item) => stringifyJson(item)));
  return compare(sent, held).filter((item) => !usersOwn.has(stringifyJson(item)));
}
