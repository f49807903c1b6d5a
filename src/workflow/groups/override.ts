// The `groups` override: `{"groups": {"Upscale": false}}`, or one at a time as `groups.Upscale`.
import { Refusal } from "../../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { MODE } from "../document.ts";
import type { Note, Problem, ProblemCode } from "../problem.ts";
import type { View } from "../view.ts";
import { sectionNamed, workingNodes } from "./find.ts";
import { describeOthers, type Flip, Switchboard } from "./switchboard.ts";

export const GROUPS_KEY = "groups";

export const isGroupKey = (key: string): boolean => /^groups(\.|$)/i.test(key);

const STATES: [words: RegExp, to: Flip["to"]][] = [
  [/^(true|on|yes|1|enabled?|active)$/i, true],
  [/^(false|off|no|0|disabled?)$/i, false],
  [/^muted?$/i, MODE.muted],
  [/^bypass(ed)?$/i, MODE.bypassed],
];

export interface GroupsOutcome {
  /** The other overrides. */
  rest: JsonObject;
  /** The targets are the group's nodes. */
  applied: { key: string; value: unknown; targets: string[] }[];
  notes: Note[];
  problems: Problem[];
}

/** Titles and states. In a table's cell or on the command line they are JSON, or `Upscale=off, Faces=on`. */
function entriesOf(key: string, value: unknown): [title: string, state: unknown][] {
  if (key.includes(".")) return [[key.slice(key.indexOf(".") + 1), value]];
  if (isObject(value)) return Object.entries(value);
  const text = typeof value === "string" ? value.trim() : "?";
  try {
    if (text.startsWith("{")) return Object.entries(parseJson(text) as JsonObject);
  } catch {}
  const pairs = Array.from(text.matchAll(/([^=]{1,200})=\s*(\w+)\s*(?:[,;]|$)/gy));
  if (pairs.map(([whole]) => whole).join("") === text)
    return pairs.map(([, title = "", state]) => [title.trim(), state]);
  throw new Refusal("invalid_argument", 'Give titles and states, such as {"Upscale": false}.');
}

function flipOf(board: Switchboard, title: string, state: unknown): Flip {
  const section = sectionNamed(board.sections, title);
  const to = STATES.find(([words]) => words.test(String(state).trim()))?.[1];
  if (to === undefined)
    throw new Refusal(
      "invalid_argument",
      `${quote(title)} takes true, false, "muted" or "bypassed", not ${quote(state)}.`,
    );
  if (section.nodes.length === 0) throw new Refusal("invalid_argument", `The group ${quote(title)} holds no node.`);
  return { section, to };
}

const CODES: Record<string, ProblemCode> = {
  not_found: "unknown_override",
  ambiguous: "ambiguous_override",
  conflict: "conflicting_overrides",
};

/** Changes the document. It comes before the other overrides, which mean the nodes that are on afterwards. */
export function switchGroups(view: View, overrides: JsonObject): GroupsOutcome {
  const { own = [], other = [] } = Object.groupBy(Object.entries(overrides), ([key]) =>
    isGroupKey(key) ? "own" : "other",
  );
  const outcome: GroupsOutcome = { rest: Object.fromEntries(other), applied: [], notes: [], problems: [] };
  if (own.length === 0) return outcome;
  try {
    const board = new Switchboard(view);
    const asked = own
      .flatMap(([key, value]) => (value == null ? [] : entriesOf(key, value)))
      .map(([title, state]) => ({ title, state, ...flipOf(board, title, state) }));
    const twice = asked.find((one) => asked.some(({ section, to }) => section === one.section && to !== one.to));
    if (twice) throw new Refusal("conflict", `${quote(twice.title)} is given two states. Keep one.`);
    const message = describeOthers(board.flip(asked));
    if (message) outcome.notes.push({ code: "switched_groups", key: GROUPS_KEY, message });
    outcome.applied = asked.map(({ title, state, section, to }) => ({
      key: `${GROUPS_KEY}.${title}`,
      value: typeof to === "boolean" ? to : state,
      targets: workingNodes(section).map((node) => section.scope.idOf(node)),
    }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `Override "${GROUPS_KEY}": ${error.message}`;
    outcome.problems.push({ code: CODES[error.code] ?? "invalid_override", key: GROUPS_KEY, message });
  }
  return outcome;
}
