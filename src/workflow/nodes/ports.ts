// A node's inputs and outputs as the editor rebuilds them on loading: from the definition, not the file.
import { typeName } from "../catalogue.ts";
import type { GraphNode, SlotType } from "../document.ts";
import type { View } from "../view.ts";
import { type Declared, declaredInputs } from "./declared.ts";

export interface Port {
  name: string;
  type: string;
  label?: string;
}

export interface InputPort extends Port {
  link?: number | null;
  /** It has a widget, which gives its value while nothing is linked. */
  widget: boolean;
  declared?: Declared;
}

export const MATCH_TYPE = "COMFY_MATCHTYPE_V3";
export const AUTOGROW = "COMFY_AUTOGROW_V3";

export function slotType(type: SlotType | undefined): string {
  if (Array.isArray(type)) return typeName(type);
  return typeof type === "string" && type !== "" ? type : "*";
}

/** Either is a wildcard, or their comma-separated lists share a name. */
export function typesFit(a: string, b: string): boolean {
  if (a === b || a === "*" || b === "*") return true;
  const names = b.toLowerCase().split(",");
  return a
    .toLowerCase()
    .split(",")
    .some((name) => names.includes(name));
}

/** The declared inputs that the node has with its present choices. */
function presentInputs(view: View, node: GraphNode, inputs: Declared[]): Declared[] {
  return inputs.flatMap((declared) => {
    const branch = declared.branches?.get(view.widget(node, declared.name)?.value);
    return branch ? [declared, ...presentInputs(view, node, branch)] : declared;
  });
}

/** The slots that the editor makes, in declared order, and then whatever else the file holds. Not all can be linked. */
export function inputSlots(view: View, node: GraphNode): { made: InputPort[]; others: InputPort[] } {
  const saved = new Map(node.inputs?.filter(Boolean).map((slot) => [slot.name, slot]));
  const port = (name: string, type?: SlotType, declared?: Declared): InputPort => {
    const slot = saved.get(name);
    saved.delete(name);
    const widget = view.widget(node, name) !== undefined;
    return { name, type: slotType(type ?? slot?.type), label: slot?.label, link: slot?.link, widget, declared };
  };
  const subgraph = view.contents(node);
  if (subgraph) return { made: [], others: (subgraph.inputs ?? []).map(({ name, type }) => port(name, type)) };

  const def = view.catalogue.get(node.type);
  const made = presentInputs(view, node, def ? declaredInputs(def) : []).flatMap((declared) => {
    const { name, type } = declared;
    const members = type === AUTOGROW ? [...saved.keys()].filter((key) => key.startsWith(`${name}.`)) : [];
    return [port(name, type === MATCH_TYPE ? undefined : type, declared), ...members.map((key) => port(key))];
  });
  return { made, others: [...saved.keys()].map((name) => port(name)) };
}

/** What can be linked: sockets, then widgets, then whatever else the file holds. */
export function inputPorts(view: View, node: GraphNode): InputPort[] {
  const { made, others } = inputSlots(view, node);
  const ports = made.filter(
    ({ name, type, declared }) =>
      type !== AUTOGROW && (!declared?.options.socketless || node.inputs?.some((slot) => slot?.name === name)),
  );
  return [...ports.filter(({ widget }) => !widget), ...ports.filter(({ widget }) => widget), ...others];
}

export function outputPorts(view: View, node: GraphNode): Port[] {
  const def = view.catalogue.get(node.type);
  const declared =
    view.contents(node)?.outputs ?? def?.output?.map((type, slot) => ({ name: def.output_name?.[slot], type })) ?? [];
  return Array.from({ length: Math.max(declared.length, node.outputs?.length ?? 0) }, (_, slot) => {
    const [own, saved] = [declared[slot], node.outputs?.[slot]];
    const type = slotType(own && own.type !== MATCH_TYPE ? own.type : saved?.type);
    return { name: own?.name ?? saved?.name ?? type, type, label: saved?.label };
  });
}
