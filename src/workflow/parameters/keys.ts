// From an override's key to the inputs that it means. The caller puts the key in front of each refusal's message.
import { Refusal } from "../../base/errors.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import { labelsOf, normalise } from "./labels.ts";
import { findRole, isSetting, leafName, merge, ROLES, roleNamed } from "./roles.ts";
import { keyOf, type Port, type Slot, type Wiring } from "./wiring.ts";

export interface Match {
  slots: Slot[];
  /** Set when the key is a named parameter for the whole workflow. */
  role?: string;
}

/** The names of the widgets behind a node's saved values, in their order. */
export type WidgetNames = (path: string[]) => (string | undefined)[];

/** Names that mean another parameter in a workflow that lacks their own. */
const STAND_INS: Record<string, string[]> = {
  checkpoint: ["diffusion_model"],
  model: ["checkpoint", "diffusion_model"],
};

function eachApart(wiring: Wiring, ports: Port[]): Slot[][] {
  return merge(
    wiring,
    ports.map((port) => [wiring.slot(port)]),
  );
}

function firstFound(...searches: (() => Slot[][])[]): Slot[][] {
  for (const search of searches) {
    const found = search();
    if (found.length) return found;
  }
  return [];
}

function byLabel(wiring: Wiring, ports: Port[], name: string): Slot[][] {
  return eachApart(
    wiring,
    ports.filter((port) => labelsOf(wiring, port).some((label) => normalise(label) === name)),
  );
}

function byInput(wiring: Wiring, ports: Port[], name: string): Slot[][] {
  const settings = ports.filter((port) => isSetting(wiring, port));
  return firstFound(
    () =>
      eachApart(
        wiring,
        settings.filter((port) => port.input === name),
      ),
    () =>
      eachApart(
        wiring,
        settings.filter((port) => leafName(port) === name),
      ),
  );
}

/** Keys that, used together, set all of these slots. */
export function scopedKeys(wiring: Wiring, slots: Slot[]): string[] {
  return Array.from(Map.groupBy(slots, (slot) => wiring.widgetKey(slot)).values(), ([first]) =>
    wiring.keyFor(first as Slot),
  );
}

function describeChoice(wiring: Wiring, slots: Slot[]): string {
  const { use, origin } = slots[0] as Slot;
  const node = wiring.node(use.node);
  const name = labelsOf(wiring, origin)[0] ?? node._meta?.title ?? node.class_type;
  const value = wiring.source(origin) ? quote(wiring.value(origin), 30) : "computed";
  return `${scopedKeys(wiring, slots).join(" + ")} (${quote(name, 30)}: ${value})`;
}

/** The only alternative, or the only one that the author put on the app-mode form. Undefined if that leaves several. */
export function decide(wiring: Wiring, alternatives: Slot[][]): Slot[] | undefined {
  const onForm = alternatives.filter((slots) => slots.some(({ origin }) => wiring.onForm(origin)));
  return [alternatives, onForm].find((list) => list.length === 1)?.[0];
}

export function choose(wiring: Wiring, alternatives: Slot[][], name: string): Slot[] {
  const decided = decide(wiring, alternatives);
  if (decided) return decided;
  const choices = listSome(
    alternatives.map((slots) => describeChoice(wiring, slots)),
    8,
  );
  throw new Refusal("ambiguous", `is ambiguous. Use ${choices}, or *.${name} for all.`);
}

function matchPlainKey(wiring: Wiring, key: string): Match | undefined {
  const name = normalise(key);
  const role = roleNamed(name);
  const found = firstFound(
    () => findRole(wiring, role ?? ""),
    () => byLabel(wiring, wiring.ports, name),
    // An input that merely shares a parameter's name, as the width of a crop does, is not that parameter.
    () => (role ? [] : byInput(wiring, wiring.ports, key)),
    ...(STAND_INS[name] ?? []).map((other) => () => findRole(wiring, other)),
  );
  return found.length ? { slots: choose(wiring, found, key), role } : undefined;
}

/** The inputs of the nodes that an id, a title or a class names. A subgraph's id covers all that is inside it. */
function select(wiring: Wiring, selector: string): Port[] {
  if (selector === "*") return wiring.ports;
  const all = wiring.portsOf(Object.keys(wiring.compiled.prompt));
  const byId = all.filter(
    (port) => `${port.node}:`.startsWith(`${selector}:`) || wiring.source(port)?.path.join(":") === selector,
  );
  if (byId.length) return byId;
  return wiring.ports.filter(({ node }) => {
    const { class_type, _meta } = wiring.node(node);
    return [class_type, _meta?.title].some((name) => name?.toLowerCase() === selector.toLowerCase());
  });
}

function matchOnNodes(
  wiring: Wiring,
  selector: string,
  ports: Port[],
  field: string,
  widgetNames: WidgetNames,
): Slot[][] {
  const position = /^widgets(?:_values)?\[(\d+)\]$/.exec(field)?.[1];
  const own = ports.filter((port) => wiring.source(port)?.path.join(":") === selector);
  const path = (own[0] && wiring.source(own[0])?.path) ?? ports[0]?.node.split(":") ?? [];
  const name = position ? widgetNames(path)[Number(position)] : field.replace(/^inputs\./, "");
  if (!name) return [];
  const nodes = new Set(ports.map((port) => port.node));
  const role = ROLES[roleNamed(name) ?? ""];
  const within = (slots: Slot[]): Slot[] => slots.filter((s) => nodes.has(s.use.node) || nodes.has(s.origin.node));
  const inRole = (): Slot[][] =>
    merge(
      wiring,
      role
        ?.find(wiring)
        .map(within)
        .filter((slots) => slots.length) ?? [],
    );
  return firstFound(
    () =>
      eachApart(
        wiring,
        own.filter((port) => wiring.source(port)?.widget === name),
      ),
    () =>
      byInput(
        wiring,
        ports.filter((port) => port.node === selector),
        name,
      ),
    inRole,
    () => byLabel(wiring, ports, normalise(name)),
    () => byInput(wiring, ports, name),
  );
}

/** The named parameters that this workflow has. */
function rolesPresent(wiring: Wiring): string[] {
  return Object.keys(ROLES).filter((name) => findRole(wiring, name).length > 0);
}

function refuseUnknown(wiring: Wiring, key: string): never {
  const roles = rolesPresent(wiring);
  const known = `This workflow has: ${roles.join(", ") || "no named parameters"}.`;
  const role = roleNamed(normalise(key));
  if (role) throw new Refusal("not_found", `matches nothing: no node that runs uses a ${role} of its own. ${known}`);
  if (/^[\d:]+\./.test(key)) {
    const field = key.slice(key.lastIndexOf(".") + 1);
    const elsewhere = wiring.ports.filter((port) => port.input === field).map(keyOf);
    const hint = elsewhere.length ? `Did you mean ${listSome(elsewhere, 5)}?` : known;
    throw new Refusal("not_found", `names a node that is absent, muted or bypassed. ${hint}`);
  }
  const widgets = wiring.ports.filter((port) => wiring.source(port));
  const names = widgets.flatMap((port) => [port.input, ...labelsOf(wiring, port).map(normalise)]);
  const [closest] = nearest(key, new Set([...roles, ...names, ...Object.keys(ROLES)]));
  throw new Refusal("not_found", `matches nothing. ${closest ? `Did you mean ${quote(closest)}? ` : ""}${known}`);
}

export function resolveKey(wiring: Wiring, key: string, widgetNames: WidgetNames): Match {
  let miss: string | undefined;
  // Titles, classes and input names can all hold dots, so each dot may be the one that divides the key.
  for (const { index } of key.matchAll(/\./g)) {
    const [selector, field] = [key.slice(0, index), key.slice(index + 1)];
    const ports = select(wiring, selector);
    if (ports.length === 0) continue;
    const found = matchOnNodes(wiring, selector, ports, field, widgetNames);
    if (found.length) return { slots: selector === "*" ? found.flat() : choose(wiring, found, field) };
    const inputs = nearest(field, new Set(ports.filter((p) => isSetting(wiring, p)).map((p) => p.input)), 12);
    miss ??= `matches no setting of ${quote(selector)}. It has: ${inputs.join(", ") || "only links"}.`;
  }
  const match = matchPlainKey(wiring, key);
  if (!match && miss) throw new Refusal("not_found", miss);
  return match ?? refuseUnknown(wiring, key);
}
