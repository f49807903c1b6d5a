// Joins our edit with what happened on the canvas between reading it and writing it.
import { isDeepStrictEqual as isEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Document } from "../../workflow/document.ts";

/** Lists whose order means nothing, and whose items have ids. */
const KEYED = new Set(["nodes", "groups", "subgraphs"]);

function byId(list: unknown): Map<unknown, JsonObject> | undefined {
  if (!Array.isArray(list)) return undefined;
  const items = new Map(list.map((item) => [item?.id, item]));
  return items.size === list.length && !items.has(undefined) ? items : undefined;
}

function join(base: unknown, ours: unknown, theirs: unknown, key: string, where: string): unknown {
  // The editor works `order` out anew with each load.
  if (isEqual(base, theirs) || key === "order") return ours;
  if (isEqual(base, ours) || key === "size") return theirs;
  if (isObject(base) && isObject(ours) && isObject(theirs)) {
    const keys = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])];
    const entries = keys.map((name) => [name, join(base[name], ours[name], theirs[name], name, where)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (key === "widgets_values" && [base, ours, theirs].every((list) => Array.isArray(list))) {
    const [old, edited, typed] = [base, ours, theirs] as [unknown[], unknown[], unknown[]];
    if (old.length === edited.length && old.length === typed.length)
      return old.map((value, index) => join(value, edited[index], typed[index], "", where));
  }
  const [before, mine, users] = KEYED.has(key) ? [base, ours, theirs].map(byId) : [];
  if (before && mine && users) {
    const ids = [...new Set([...users.keys(), ...mine.keys()])];
    const name = (id: unknown): string => (key === "nodes" ? `node ${id}` : `the ${key}`);
    return ids.flatMap((id) => join(before.get(id), mine.get(id), users.get(id), "", name(id)) ?? []);
  }
  // Two new links with one id are equal here too, but then the list of links is not.
  if (isEqual(ours, theirs)) return ours;
  throw new Refusal(
    "conflict",
    `Nothing was changed: the user has just changed ${where} too, and their work stays. Read the canvas again before repeating the edit.`,
  );
}

/** Both sets of changes to `base`. It refuses where they touch the same thing. */
export function merge(base: Document, ours: Document, theirs: Document): Document {
  return join(base, ours, theirs, "", "the graph") as Document;
}
