// Whether an edit changes widget values alone. Those can be set in place, which spares the editor a whole load.
import { isDeepStrictEqual as isEqual } from "node:util";
import type { JsonObject } from "../../base/json.ts";
import { type Document, type GraphNode, graphsOf } from "../../workflow/document.ts";

export interface ValueChange {
  subgraph?: unknown;
  node: GraphNode["id"];
  name: string;
  was: unknown;
  value: unknown;
}

const isPlain = (value: unknown): boolean => ["string", "number", "boolean"].includes(typeof value);

function changedKeys(before: object = {}, after: object = {}): string[] {
  const keys = Object.keys({ ...before, ...after });
  return keys.filter((key) => !isEqual((before as JsonObject)[key], (after as JsonObject)[key]));
}

function changesTo(before: GraphNode, after: GraphNode): Omit<ValueChange, "subgraph">[] | undefined {
  if (changedKeys(before, after).some((key) => !key.startsWith("widgets_values"))) return undefined;
  const [old = {}, edited = {}] = [before.widgets_values_named, after.widgets_values_named];
  const changes = changedKeys(old, edited).map((name) => ({
    node: after.id,
    name,
    was: old[name],
    value: edited[name],
  }));
  // The counts differ where two widgets share a name, or a choice has brought other widgets with it.
  const isWhole = changes.length === changedKeys(before.widgets_values, after.widgets_values).length;
  return isWhole && changes.every(({ was, value }) => isPlain(was) && isPlain(value)) ? changes : undefined;
}

export function valueChanges(base: Document, edited: Document): ValueChange[] | undefined {
  const [before, after] = [graphsOf(base), graphsOf(edited)];
  if (before.length !== after.length) return undefined;
  const values: ValueChange[] = [];
  for (const [place, graph] of after.entries()) {
    const old = before[place];
    if (old?.nodes.length !== graph.nodes.length) return undefined;
    if (changedKeys(old, graph).some((key) => key !== "nodes" && key !== "definitions")) return undefined;
    for (const [index, node] of graph.nodes.entries()) {
      const changes = changesTo(old.nodes[index] as GraphNode, node);
      if (!changes) return undefined;
      values.push(...changes.map((change) => ({ ...change, subgraph: place > 0 ? graph.id : undefined })));
    }
  }
  return values;
}
