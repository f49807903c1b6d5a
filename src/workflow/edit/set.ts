// The `set` operation: a node's values, and all else that it has apart from links.
import { Refusal } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type GraphNode, MODE } from "../document.ts";
import { sectionNamed } from "../groups/find.ts";
import { Switchboard } from "../groups/switchboard.ts";
import { coloursOf } from "../layout/colours.ts";
import { applyOverrides } from "../parameters/index.ts";
import { FIELDS, type Operation } from "./operations.ts";
import { inletsOf, namedPorts, outletsOf } from "./ports.ts";
import { hasSelection, selectedPaths } from "./select.ts";
import type { EditSession, Placed } from "./session.ts";
import { setValues } from "./values.ts";

/** Null and undefined take the key away. */
function assign(target: JsonObject, values: JsonObject): JsonObject {
  for (const [key, value] of Object.entries(values)) {
    if (value === undefined || value === null) delete target[key];
    else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  }
  return target;
}

function setLabel({ graph, node }: Placed, port: string, label: unknown): void {
  if (typeof label !== "string") throw new Refusal("invalid_argument", `The label for ${quote(port)} must be text.`);
  const ports = [...inletsOf(graph, node), ...outletsOf(graph, node)];
  const [found] = namedPorts({ graph, node, port }, ports, "port");
  if (found && "slot" in found) {
    node.outputs = outletsOf(graph, node).map(({ name, type }, slot) => node.outputs?.[slot] ?? { name, type });
    assign(node.outputs[found.slot] as JsonObject, { label: label || null });
  } else if (found) assign(graph.inputAt(found), { label: label || null });
}

type Setter<Key extends keyof Operation> = (node: GraphNode, value: NonNullable<Operation[Key]>, at: Placed) => unknown;

const SETTERS: { [Key in keyof Operation]?: Setter<Key> } = {
  title: (node, title) => assign(node, { title: title || null }),
  // Set for all the nodes at once, by `setMode`.
  mode: () => {},
  color: (node, name) => assign(node, { color: coloursOf(name).title, bgcolor: coloursOf(name).body }),
  collapsed: (node, on) =>
    assign(node, { flags: assign(isObject(node.flags) ? node.flags : {}, { collapsed: on || null }) }),
  pos: (node, pos) => assign(node, { pos: [...pos] }),
  size: (node, size) => assign(node, { size: [...size] }),
  properties: (node, given) => assign(node, { properties: assign({ ...node.properties }, structuredClone(given)) }),
  labels: (_, labels, at) => Object.entries(labels).map(([port, label]) => setLabel(at, port, label)),
};

/** With no node, values are overrides, as a run takes them. */
async function setParameters(session: EditSession, overrides: JsonObject): Promise<void> {
  const { document, applied, notes, problems } = await applyOverrides(session.view.document, session.view.catalogue, {
    overrides,
  });
  if (problems.length) throw new Refusal("invalid_argument", problems.map(({ message }) => message).join("\n"));
  session.adopt(document);
  for (const override of applied) session.changes.push({ kind: "override", ...override });
  for (const note of notes) session.changes.push({ kind: "note", note });
}

/** Follows rgthree's rules, repeaters and relays, which can switch further nodes. */
function setMode(session: EditSession, { group, node, nodes = [] }: Operation, mode: number): void {
  session.commit();
  const board = new Switchboard(session.view);
  const groups = board.sections.filter((section) => section.group);
  const sections = [
    ...(group === undefined ? [] : [sectionNamed(groups, group)]),
    ...[node ?? [], nodes].flat().map((name) => board.sectionAt(session.pathOf(name))),
  ];
  const named = new Set(sections.flatMap(({ scope, nodes }) => nodes.map((own) => scope.idOf(own))));
  const { nodes: changed } = board.flip(sections.map((section) => ({ section, to: mode })));
  const followers = changed.filter((id) => !named.has(id) && !named.has(id.split(":")[0] as string));
  if (followers.length) session.changes.push({ kind: "followed", nodes: followers });
}

export async function set(session: EditSession, operation: Operation): Promise<void> {
  const keys = (Object.keys(SETTERS) as (keyof Operation)[]).filter((key) => operation[key] !== undefined);
  const { values = {} } = operation;
  if (keys.length + Object.keys(values).length === 0) {
    throw new Refusal("invalid_argument", `It sets nothing. Give any of ${FIELDS.set.slice(3).join(", ")}.`);
  }
  if (keys.length === 0 && !hasSelection(operation)) return setParameters(session, values);

  const paths = selectedPaths(session, operation);
  if (operation.pos && paths.length > 1)
    throw new Refusal("invalid_argument", "One pos would stack the nodes. Use move for several.");
  if (operation.size?.some((side) => side <= 0)) throw new Refusal("invalid_argument", "A size must be above 0.");
  session.commit();
  for (const path of paths) setValues(session, path, values);
  if (keys.length === 0) return;
  const fields = Object.fromEntries(keys.map((key) => [key, operation[key]]));
  session.changes.push({ kind: "fields", nodes: paths.map((path) => path.join(":")), fields });
  if (operation.mode) setMode(session, operation, MODE[operation.mode]);
  for (const placed of paths.map((path) => session.at(path))) {
    for (const key of keys) SETTERS[key]?.(placed.node, operation[key] as never, placed);
  }
}
