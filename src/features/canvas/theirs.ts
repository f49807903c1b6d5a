// What the user has changed is theirs: an edit that would replace it is refused, with what it now holds.
import { isDeepStrictEqual as isEqual } from "node:util";
import { isCredentialName } from "../../base/credentials.ts";
import { Refusal } from "../../base/errors.ts";
import { MASK } from "../../base/secrets.ts";
import { listSome, quote, quoteName } from "../../base/text.ts";
import { MODE } from "../../workflow/document.ts";
import { type Change, type Kind, nodesThat } from "./fields.ts";

/** A field that the user has changed, with its new value. */
export type Theirs = Omit<Change, "was">;

export const LISTED_CLASHES = 8;
const LONGEST_VALUE = 1000;

/** What a person writes or wires. The rest is looks, much of which the editor and node packs adjust by themselves. */
const CONTENT: Kind[] = ["node", "value", "unnamed", "link", "label", "title", "mode"];
export const isContent = ({ kind }: Theirs): boolean => CONTENT.includes(kind);

/** Those of `theirs` that `ours` would replace, or remove with a node. */
export function clashes(ours: Change[], theirs: Theirs[]): Theirs[] {
  const wanted = new Map(ours.map(({ key, value }) => [key, value]));
  const removed = nodesThat("removed", ours);
  return theirs.filter((change) => {
    const { key, kind, path, value } = change;
    if (kind === "size" || kind === "other") return false;
    if (kind !== "group" && removed.has(path.join(":"))) return isContent(change) && value !== undefined;
    if (kind === "link" && value && removed.has([...path.slice(0, -1), (value as string[])[0]].join(":"))) return true;
    return wanted.has(key) && !isEqual(wanted.get(key), value);
  });
}

export function describeTheirs({ path, kind, name, value }: Theirs, longest = LONGEST_VALUE): string {
  const node = path.join(":");
  const field = `${node}.${quoteName(name ?? kind)}`;
  const shown = name && isCredentialName(name) ? MASK : quote(value, longest);
  switch (kind) {
    case "node":
      return value === undefined ? `node ${node} is gone` : `node ${node} is a new ${quote(value)}`;
    case "link":
      return `${field} ${value ? `comes from node ${(value as string[])[0]}` : "is unlinked"}`;
    case "mode":
      return `node ${node} is ${Object.entries(MODE).find(([, mode]) => mode === value)?.[0] ?? `in mode ${shown}`}`;
    case "group":
      return value ? `the group ${quote((value as { title: string }).title)} has changed` : "a group is gone";
    case "unnamed":
      // Nothing says which of these is a key.
      return `the values of node ${node} have changed`;
    default:
      return `${field} is ${value === undefined ? "unset" : shown}`;
  }
}

export function refusalFor(found: Theirs[], since: string, next: string): Refusal {
  const listed = listSome(
    found.map((change) => `- ${describeTheirs(change, found.length > 2 ? 200 : undefined)}`),
    LISTED_CLASHES,
    "\n",
  );
  return new Refusal(
    "conflict",
    `Nothing was changed: that would replace what the user has done ${since}.\n${listed}\n${next}`,
  );
}
