// An edit as steps that the page can take in place, which spares the editor a whole load.
import { type Document, type GraphNode, graphsOf } from "../../workflow/document.ts";
import { type Change, type Kind, nodesThat } from "./fields.ts";

/** What src/bridge/web/patch.js takes. That of a `node` holds the node as it is saved. */
export type Step = Omit<Change, "key">;

const always = (): boolean => true;
const isPlain = (value: unknown): boolean => ["string", "number", "boolean"].includes(typeof value);
/** A subgraph's own inputs and outputs have negative ids, and are not nodes to the editor. */
const isNode = (id: unknown): boolean => !(Number(id) < 0);

/** The kinds that can be changed in place, in the order that they must be, and when. */
const IN_PLACE: Partial<Record<Kind, (change: Change) => boolean>> = {
  node: ({ was, value }) => (was === undefined) !== (value === undefined) && (was ?? value) !== "subgraph",
  property: always,
  // A value comes or goes where a choice has brought other widgets with it.
  value: ({ was, value }) => isPlain(was) && isPlain(value),
  link: ({ path, was, value }) => [path.at(-1), ...[was, value].map((from) => (from as string[])?.[0])].every(isNode),
  title: always,
  mode: always,
  color: always,
  bgcolor: always,
  collapsed: always,
  pos: always,
  size: always,
  group: always,
};

function nodeAt(document: Document, path: string[]): GraphNode | undefined {
  let node: GraphNode | undefined;
  for (const id of path) {
    const graph = node ? graphsOf(document).find((each) => each.id === node?.type) : document;
    node = graph?.nodes.find((each) => String(each.id) === id);
  }
  return node;
}

/** Undefined if any of the `changes` from `base` to `edited` takes a load. */
export function stepsFor(changes: Change[], base: Document, edited: Document): Step[] | undefined {
  const [added, removed] = [nodesThat("added", changes), nodesThat("removed", changes)];
  // A node comes with all of its fields but its links, and goes with all of them.
  const needed = changes.filter(({ path, kind, name }) => {
    if (kind === "node" || kind === "group" || name?.startsWith("reroute to ")) return true;
    return !removed.has(path.join(":")) && (kind === "link" || !added.has(path.join(":")));
  });
  if (!needed.every((change) => IN_PLACE[change.kind]?.(change))) return undefined;
  const order = Object.keys(IN_PLACE);
  return needed
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
    .map(({ key: _, ...step }) =>
      step.kind === "node" ? { ...step, was: nodeAt(base, step.path), value: nodeAt(edited, step.path) } : step,
    );
}
