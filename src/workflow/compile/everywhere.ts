// The Use Everywhere node pack: links that its script adds to unconnected inputs just before a run.
import { isObject, type JsonObject } from "../../base/json.ts";
import { BOUNDARY, type Graph, type GraphNode, isActive, type Link, MODE, type Subgraph } from "../document.ts";
import { groupHolds } from "../layout/boxes.ts";
import { type InputPort, inputPorts, outputPorts, slotType } from "../nodes/ports.ts";
import { liftedOf } from "../nodes/quirks.ts";
import { authorsPattern } from "../pattern.ts";
import type { View } from "../view.ts";

export type Origin = Pick<Link, "origin_id" | "origin_slot">;

interface Offer extends Origin {
  type: string;
  name: string;
  /** Its source is off. It sends nothing, but still makes its type a repeated one. */
  isDead?: boolean;
}

interface Broadcast extends Origin {
  priority: number;
  reaches(node: GraphNode, input: InputPort): boolean;
}

/** Stands for a subgraph's outputs, which take broadcasts as a node's inputs do. */
export const OUTPUTS = { id: BOUNDARY.output, type: "subgraph output node" } as GraphNode;

export function isController({ type }: GraphNode): boolean {
  return type.startsWith("Anything Everywhere") || type === "Prompts Everywhere";
}

/** Before version 7 of Use Everywhere, the rules were plain properties and the widgets of the `?` node. */
function rulesOf(node: GraphNode): JsonObject {
  const { type, properties = {}, widgets_values: values } = node;
  const rules = isObject(properties.ue_properties) ? properties.ue_properties : {};
  if (Number.parseInt(String(rules.version), 10) >= 7) return rules;
  const widget_ue_connectable = rules.widget_ue_connectable ?? properties.widget_ue_connectable;
  if (!isController(node) && type !== "Seed Everywhere")
    return { ...rules, widget_ue_connectable, input_ue_unconnectable: {} };
  const [title_regex, input_regex, group_regex] =
    type === "Anything Everywhere?" && Array.isArray(values) ? values : [];
  return { ...properties, ...rules, title_regex, input_regex, group_regex };
}

/** Undefined when the pattern restricts nothing. Use Everywhere ignores one that does not compile. */
function matcher(pattern: unknown, invert?: unknown): ((text: string) => boolean) | undefined {
  if (typeof pattern !== "string" || pattern === "" || pattern === ".*") return undefined;
  const matches = authorsPattern("Use Everywhere", pattern);
  return matches && ((text) => matches(text) !== Boolean(invert));
}

/** How a controller that carries one type twice tells the two apart, by `repeated_type_rule`. */
const NAME_RULES: ((own: string, input: string, title: string) => boolean)[] = [
  (own, input) => own === input,
  (own, input) => own.startsWith(input) || input.startsWith(own),
  (own, input) => own.endsWith(input) || input.endsWith(own),
  (own, _input, title) => own === title,
  (own, input) => matcher(own)?.(input) ?? true,
];

/** The link that really feeds this one, past bypassed nodes, by Use Everywhere's simpler rule. */
function pastBypassed(view: View, graph: Graph, id: number | null | undefined): Link | undefined {
  const { nodes, links } = view.index(graph);
  let link = links.get(id as number);
  const type = link?.type;
  for (let steps = 0; link && steps <= nodes.size; steps++) {
    const origin = nodes.get(String(link.origin_id));
    if (origin?.mode !== MODE.bypassed) return link;
    const inputs = [origin.inputs?.[link.origin_slot], ...(origin.inputs ?? [])];
    link = links.get(inputs.find((input) => input && input.type === type)?.link as number);
  }
  return undefined;
}

function offersOf(view: View, graph: Graph, node: GraphNode): Offer[] {
  if (!isController(node)) {
    const silent = (rulesOf(node).output_not_broadcasting ?? {}) as JsonObject;
    return outputPorts(view, node).flatMap(({ name, label, type }, origin_slot) =>
      silent[name] ? [] : { origin_id: node.id, origin_slot, type, name: label ?? name },
    );
  }
  return (node.inputs ?? []).flatMap((input, slot) => {
    const { links, nodes } = view.index(graph);
    const link = pastBypassed(view, graph, input?.link) ?? links.get(input?.link as number);
    if (!link) return [];
    const origin = nodes.get(String(link.origin_id));
    const isDead = origin ? !isActive(origin) : Number(link.origin_id) !== BOUNDARY.input;
    const fixedName = node.type === "Prompts Everywhere" ? ["positive", "negative"][slot] : undefined;
    const type = slotType(link.type === "*" ? origin?.outputs?.[link.origin_slot]?.type : link.type);
    return { ...link, type, name: fixedName ?? input.label ?? input.name, isDead };
  });
}

function broadcastsOf(view: View, graph: Graph, controller: GraphNode): Broadcast[] {
  const rules = rulesOf(controller);
  const seeds = controller.type === "Seed Everywhere" || rules.seed_inputs;
  const title = matcher(rules.title_regex, rules.title_regex_invert);
  const input = matcher(rules.input_regex || (seeds && "seed"), rules.input_regex_invert);
  const group = matcher(rules.group_regex, rules.group_regex_invert);
  const frames = graph.groups ?? [];
  const offers = offersOf(view, graph, controller);
  const repeated = (offer: Offer): boolean => offers.some((other) => other !== offer && other.type === offer.type);
  const nameRule = NAME_RULES[Number(rules.repeated_type_rule ?? 0)];
  /** A restriction is 1 for "only those alike" and 2 for "only the others". */
  const allows = (restriction: unknown, alike: () => boolean): boolean =>
    !restriction || alike() === (Number(restriction) === 1);
  const priority =
    Number(rules.priority) ||
    10 +
      (controller.type === "Prompts Everywhere" ? 10 : 0) +
      (title || input || group || offers.some(repeated) ? 20 : 0) +
      (rules.group_restricted ? 3 : 0) +
      (rules.color_restricted ? 6 : 0);

  return offers.map((offer) => ({
    ...offer,
    priority,
    reaches(node, port) {
      const name = port.label ?? port.name;
      const fits =
        offer.type === port.type ||
        (rules.string_to_combo && offer.type === "STRING" && port.type === "COMBO") ||
        (rules.send_to_any && port.type === "*");
      if (!fits || offer.isDead || String(offer.origin_id) === String(node.id)) return false;
      if ((repeated(offer) || rules.apply_to_unrepeated) && !nameRule?.(offer.name, name, view.title(node)))
        return false;
      if (node === OUTPUTS && (group || rules.group_restricted || rules.color_restricted)) return false;
      return (
        (title?.(view.title(node)) ?? true) &&
        (input?.(name) ?? true) &&
        (!group || frames.some((frame) => group(frame.title) && groupHolds(frame, node))) &&
        allows(rules.group_restricted, () => frames.some((f) => groupHolds(f, controller) && groupHolds(f, node))) &&
        allows(rules.color_restricted, () => node.color === controller.color)
      );
    },
  }));
}

function accepts(node: GraphNode, { name, widget }: InputPort): boolean {
  const rules = rulesOf(node);
  if (!widget) return !(rules.input_ue_unconnectable as JsonObject | undefined)?.[name];
  const marks = rules.widget_ue_connectable as JsonObject | undefined;
  // Before frontend 1.16 there were no marks: a widget was converted to an input instead.
  return marks ? Boolean(marks[name]) : Boolean(node.inputs?.some((slot) => slot?.name === name));
}

/** The inputs that are open to a broadcast. A bypassed node's are too, and it passes on what it gets. */
function openInputs(view: View, graph: Graph): [GraphNode, InputPort][] {
  const { links, leaving } = view.index(graph);
  // A result's workflow holds the links of the run that made it. They are worked out anew.
  const earlier = new Set([graph.extra?.links_added_by_ue].flat());
  const receivers = graph.nodes.filter((node) => !isController(node) && !node.properties?.rejects_ue_links);
  const inputs = receivers.flatMap((node) =>
    inputPorts(view, node)
      .filter((port) => (!links.has(port.link as number) || earlier.has(port.link)) && accepts(node, port))
      .map((port): [GraphNode, InputPort] => [node, port]),
  );
  const outputs = ((graph as Subgraph).outputs ?? []).filter((_, slot) => !leaving[slot]);
  return [
    ...inputs,
    ...outputs.map(({ name, label, type }): [GraphNode, InputPort] => [
      OUTPUTS,
      { name, label, type: slotType(type), widget: false },
    ]),
  ];
}

/** By node, then input name: where each broadcast in this graph comes from. Two that tie cancel out. */
export function broadcastLinks(view: View, graph: Graph): Map<GraphNode, Map<string, Origin>> {
  const added = new Map<GraphNode, Map<string, Origin>>();
  const broadcasts = graph.nodes
    .filter((node) => isController(node) || node.type === "Seed Everywhere" || node.properties?.ue_convert)
    .filter((node) => isActive(node) && !liftedOf(node))
    .flatMap((node) => broadcastsOf(view, graph, node))
    .sort((a, b) => b.priority - a.priority);
  if (broadcasts.length === 0) return added;

  for (const [node, port] of openInputs(view, graph)) {
    const [best, second] = broadcasts.filter((broadcast) => broadcast.reaches(node, port));
    if (best && best.priority !== second?.priority)
      added.set(node, (added.get(node) ?? new Map()).set(port.name, best));
  }
  return added;
}
