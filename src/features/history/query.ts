// From a search as it is typed, such as `fox last week` or `failed lora:ink`, to a filter.
import { Refusal } from "../../base/errors.ts";
import { type Span, takeDates } from "./dates.ts";

const LONGEST_QUERY = 2000;

export type Field = "prompt" | "model" | "lora" | "workflow" | "file" | "error";
export const STATUSES = ["succeeded", "incomplete", "failed", "cancelled", "unfinished", "lost"] as const;
export type Status = (typeof STATUSES)[number];

/** A word or a phrase, in one field or in any. */
export interface Term {
  text: string;
  field?: Field;
}

/** A result must fit every part that is given. */
export interface Filter extends Span {
  /** One term of each list must match. */
  terms?: Term[][];
  without?: Term[];
  statuses?: Status[];
  isStarred?: boolean;
}

const byWord = <Key extends string>(table: Record<Key, string>): Map<string, Key> =>
  new Map(Object.entries<string>(table).flatMap(([key, words]) => words.split(" ").map((word) => [word, key as Key])));

const FIELDS = byWord<Field>({
  prompt: "prompt positive_prompt text",
  model: "model checkpoint ckpt",
  lora: "lora loras",
  workflow: "workflow workflow_ref",
  file: "file filename folder",
  error: "error",
});

/** The words before a bar count on their own. The rest are common in prompts, so they need `status:` or `is:`. */
const STATES: Record<Status | "starred", string> = {
  succeeded: "succeeded successful | success done ok completed finished",
  incomplete: "incomplete | empty",
  failed: "failed failure failures errors errored | error refused",
  cancelled: "cancelled canceled interrupted | stopped",
  unfinished: "unfinished queued pending | running",
  lost: "| lost unknown",
  starred: "starred favourite favourites favorite favorites | star",
};
const STATE_WORDS = byWord(STATES);
const isStateAlone = (word: string): boolean =>
  Object.values(STATES).some((words) => words.split("|")[0]?.match(/\w+/g)?.includes(word));

/** Words of the asking, not of what is asked for. */
const FILLERS = new Set(
  `a an the of in on at to from with and for by that which what was were is i me my we our it all any find show get
   search made make generated used using did picture pictures image images run runs job jobs result results output
   outputs one ones recent latest last between model checkpoint lora loras workflow prompt`.split(/\s+/),
);

const NEGATION = /(?<!\S)(?:but )?(?:not|without|except) (?:an? |the )?(?=\S)/g;
const QUOTED = /["“”«»]([^"“”«»]*)["“”«»]/g;
/** Stands for a quoted phrase while dates are looked for. */
const HELD = "\0";

export function parseQuery(query: string, now = new Date()): Filter {
  if (query.length > LONGEST_QUERY) {
    throw new Refusal("limit_exceeded", `A query may have ${LONGEST_QUERY} characters. Give a few words of it.`);
  }
  const phrases: string[] = [];
  const plain = query
    .toLowerCase()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/<(lora:[^:>]+)[^>]*>/g, " $1 ")
    .replace(QUOTED, (_, phrase: string) => {
      phrases.push(phrase);
      return `${HELD} `;
    })
    .replace(/(?<=[a-z]): (?=\S)/g, ":");
  const { rest, span } = takeDates(plain, now);
  const filter: Filter & { terms: Term[][]; without: Term[] } = { ...span, terms: [], without: [] };
  let isAlternative = false;
  for (const token of rest.replace(NEGATION, "-").split(" ").filter(Boolean)) {
    const [, minus, name = "", value = ""] = /^(-?)(?:([a-z_]+)[:=])?(.*)$/.exec(token) ?? [];
    const isQuoted = value.includes(HELD);
    const word = isQuoted ? (phrases.shift() as string) : value.replace(/['’]s$|[,.?!]+$/, "");
    const field = FIELDS.get(name);
    const isBare = !name && !isQuoted;
    if (name === "status" || name === "is" || (isBare && isStateAlone(word))) {
      const state = STATE_WORDS.get(word);
      if (!state) throw new Refusal("invalid_argument", `A status is one of ${Object.keys(STATES).join(", ")}.`);
      if (state === "starred") filter.isStarred = !minus;
      else if (minus) filter.statuses = (filter.statuses ?? STATUSES).filter((each) => each !== state);
      else filter.statuses = [...(filter.statuses ?? []), state];
    } else if (/[\p{L}\p{N}]/u.test(word) && !(isBare && (FILLERS.has(word) || word === "or"))) {
      const term = field ? { field, text: word } : { text: `${name} ${word}`.trim() };
      if (minus) filter.without.push(term);
      else if (isAlternative && filter.terms.length > 0) filter.terms.at(-1)?.push(term);
      else filter.terms.push([term]);
    }
    isAlternative = token === "or";
  }
  return filter;
}
