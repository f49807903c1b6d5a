// The inputs of a workflow that an override can set, each under its shortest key.
import { type Catalogue, typeName } from "../catalogue.ts";
import type { Document } from "../document.ts";
import { optionsOf } from "../validate/declared.ts";
import { specOf } from "./coerce.ts";
import { Draft } from "./draft.ts";
import { decide, scopedKeys } from "./keys.ts";
import { isPromoted, labelsOf } from "./labels.ts";
import { maskOutputs } from "./mask.ts";
import { MASK_LOADER, PICTURE_PARTS } from "./pictures.ts";
import { switchOf } from "./relays.ts";
import { findRole, type Group, ROLES } from "./roles.ts";
import type { Slot, Wiring } from "./wiring.ts";

export interface Parameter {
  /** A named parameter where the name is unambiguous here, and otherwise a node-scoped key. */
  key: string;
  /** The named parameter that it is, or is one of several of. */
  role?: string;
  group: Group;
  /** Named, or put forward by the author: promoted from a subgraph, on the app-mode form, or turning a switch. */
  primary: boolean;
  /** The node-scoped keys that together do the same. */
  paths: string[];
  nodeClass: string;
  /** The author's name for it. */
  label?: string;
  type: string;
  /** Absent where the workflow computes it. */
  value?: unknown;
  computedBy?: string;
  control?: string;
  min?: number | bigint;
  max?: number | bigint;
  options?: unknown[];
}

function describe(draft: Draft, slots: Slot[]): Omit<Parameter, "group" | "primary"> {
  const { wiring } = draft;
  const slot = slots.find(({ use }) => wiring.active.has(use.node)) ?? (slots[0] as Slot);
  const node = wiring.node(slot.use.node);
  const spec = specOf(wiring, slot);
  const source = wiring.source(slot.origin);
  const computer = wiring.feeder(slot.origin);
  const paths = scopedKeys(wiring, slots);
  const bounds = wiring.spec(slot.use)?.[1];
  const title = node._meta?.title;
  const retitled = title !== node.class_type && title !== wiring.def(slot.use.node)?.display_name;
  return {
    key: paths[0] as string,
    paths,
    nodeClass: node.class_type,
    label: labelsOf(wiring, slot.origin)[0] ?? (retitled ? title : undefined),
    type: spec && optionsOf(spec) ? "COMBO" : typeName(spec?.[0] ?? wiring.type(slot.use)),
    value: source && draft.get(source),
    computedBy: computer && `${computer} (${wiring.node(computer).class_type})`,
    control: source?.control,
    min: bounds?.min,
    max: bounds?.max,
    options: spec && optionsOf(spec),
  };
}

/** Masks that come with a picture, and so have no widget until one is given. */
function paintedMasks(wiring: Wiring): Parameter[] {
  const outputs = maskOutputs(wiring);
  return outputs.flatMap(([id]) => {
    const [path, nodeClass] = [`${id}.mask`, wiring.node(id).class_type];
    if (nodeClass === MASK_LOADER) return [];
    const key = outputs.length === 1 ? "mask" : path;
    const computedBy = `${id} (${nodeClass})`;
    return { key, role: "mask", group: "media", primary: true, paths: [path], nodeClass, type: "MASK", computedBy };
  });
}

/** Named parameters first, then every other widget of the nodes that run. */
export function listParameters(document: Document, catalogue: Catalogue): Parameter[] {
  const draft = new Draft(document, catalogue);
  const { wiring } = draft;
  const listed = new Set<string>();
  const byPart = Object.keys(PICTURE_PARTS).flatMap((part) => decide(wiring, findRole(wiring, part)) ?? []);
  const hasPart = new Set(byPart.map((slot) => wiring.widgetKey(slot)));
  const named = Object.entries(ROLES).flatMap(([role, { group }]) => {
    const alternatives = findRole(wiring, role);
    const decided = decide(wiring, alternatives);
    // A picture is listed once, under a name that means it alone if there is one.
    const elsewhere = role in PICTURE_PARTS ? listed : role === "image" && !decided ? hasPart : undefined;
    const own = alternatives.filter((slots) => !slots.some((slot) => elsewhere?.has(wiring.widgetKey(slot))));
    return own.map((slots): Parameter => {
      for (const slot of slots) listed.add(wiring.widgetKey(slot));
      const found = describe(draft, slots);
      // An input's own key would set only that input, and not its fellows on the node.
      const isJoint = found.paths.length > 1 && slots.every(({ use }) => use.node === slots[0]?.use.node);
      const scoped = isJoint ? `${slots[0]?.use.node}.${role}` : found.key;
      return { ...found, key: slots === decided ? role : scoped, role, group, primary: true };
    });
  });
  const widgets = wiring.ports.map((port) => wiring.slot(port)).filter(({ origin }) => wiring.source(origin));
  const others = Map.groupBy(
    widgets.filter((slot) => !listed.has(wiring.widgetKey(slot))),
    (slot) => wiring.widgetKey(slot),
  );
  const putForward = ({ use, origin }: Slot): boolean =>
    wiring.onForm(origin) || isPromoted(wiring, origin) || switchOf(wiring.node(use.node))?.selector === use.input;
  const rest = Array.from(others.values(), (slots): Parameter => {
    const { origin } = slots[0] as Slot;
    return { ...describe(draft, [{ use: origin, origin }]), group: "other", primary: slots.some(putForward) };
  });
  return [...named, ...paintedMasks(wiring), ...rest];
}

/** The named parameters that need no node id in this workflow. */
export function overrideKeys(wiring: Wiring): string[] {
  const found = Object.keys(ROLES).filter((role) =>
    role === "mask" ? maskOutputs(wiring).length === 1 : decide(wiring, findRole(wiring, role)),
  );
  return [...found, ...derivedKeys(found)];
}

/** The further names that are worked out into these. */
export function derivedKeys(keys: string[]): string[] {
  const has = (...names: string[]): boolean => names.every((name) => keys.includes(name));
  const size = has("width", "height") ? ["aspect_ratio", "megapixels"] : [];
  return [...size, ...(has("length", "fps") ? ["duration"] : [])].filter((name) => !has(name));
}
