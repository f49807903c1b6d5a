// What feeds each input of a node: a link's far end, or the widget that holds its value.
import { isDeepStrictEqual } from "node:util";
import { BOUNDARY, type GraphNode, type InputSlot, type Subgraph } from "../document.ts";
import { DYNAMIC_GROUP, declaredInputs, defaultOf } from "../nodes/declared.ts";
import { inputPorts, slotType } from "../nodes/ports.ts";
import { liftedOf } from "../nodes/quirks.ts";
import type { View } from "../view.ts";
import { isController } from "./everywhere.ts";
import type { Scope } from "./scope.ts";
import type { Feed, Tracer } from "./trace.ts";

/** The editor drops the link to a widget that the class no longer has. */
function isObsolete(view: View, node: GraphNode, { name, widget }: InputSlot): boolean {
  if (!widget || name.includes(".") || !view.catalogue.has(node.type) || view.widget(node, name)) return false;
  return !inputPorts(view, node).find((port) => port.name === name)?.declared;
}

/**
 * A dynamic input that is promoted whole takes its members along: `model.size` is then a widget or an input
 * of the instance. Gives their feeds by what follows the input's name, such as `.size`.
 */
function promotedMembers(tracer: Tracer, scope: Scope, slot: InputSlot | undefined): Map<string, Feed> | undefined {
  const link = scope.index.links.get(slot?.link as number);
  if (!scope.outer || Number(link?.origin_id) !== BOUNDARY.input) return undefined;
  const { scope: outside, instance } = scope.outer;
  const ports = (scope.graph as Subgraph).inputs ?? [];
  const group = ports[Number(link?.origin_slot)]?.name;
  const prefix = `${group}.`;
  const isMember = (name?: string): boolean => !!name?.startsWith(prefix) && !ports.some((port) => port.name === name);

  const members = new Map<string, Feed>();
  for (const widget of scope.view.widgets(instance)) {
    if (!isMember(widget.name)) continue;
    members.set(widget.name.slice(prefix.length - 1), { scope: outside, node: instance, widget, promoted: true });
  }
  for (const input of instance.inputs ?? []) {
    const feed = isMember(input?.name) && tracer.trace(outside, instance, input.name, slotType(input.type));
    if (feed) members.set(input.name.slice(prefix.length - 1), feed);
  }
  const outerSlot = instance.inputs?.find((input) => input?.name === group);
  return promotedMembers(tracer, outside, outerSlot) ?? (members.size > 0 ? members : undefined);
}

export function feedsOf(tracer: Tracer, scope: Scope, node: GraphNode): Map<string, Feed> {
  const { view } = scope;
  const feeds = new Map<string, Feed>();
  const omitted = liftedOf(node)?.omitted;
  for (const widget of view.widgets(node)) {
    const { name, value, declared, editorOnly } = widget;
    if (declared?.type === DYNAMIC_GROUP && !widget.inner) continue;
    if (editorOnly || (declared && omitted?.includes(name) && isDeepStrictEqual(value, defaultOf(declared)))) continue;
    feeds.set(name, tracer.own(scope, node, widget));
  }

  const def = view.catalogue.get(node.type);
  const follow = (name: string, savedType: string): void => {
    // Use Everywhere gives its sockets the type of what they are linked to.
    const type = def && !isController(node) && declaredInputs(def).find((input) => input.name === name)?.type;
    const feed = tracer.trace(scope, node, name, type && !type.startsWith("COMFY_") ? type : savedType);
    if (feed) feeds.set(name, feed);
  };
  for (const slot of node.inputs ?? []) {
    if (typeof slot?.link !== "number" || isObsolete(view, node, slot)) continue;
    follow(slot.name, slotType(slot.type));
    const members = slotType(slot.type).startsWith("COMFY_") && promotedMembers(tracer, scope, slot);
    if (!members) continue;
    for (const name of feeds.keys()) if (name.startsWith(`${slot.name}.`)) feeds.delete(name);
    for (const [suffix, feed] of members) feeds.set(slot.name + suffix, feed);
  }
  const broadcast = tracer.broadcasts(scope).get(node);
  if (broadcast) for (const name of broadcast.keys()) follow(name, "*");
  return feeds;
}
