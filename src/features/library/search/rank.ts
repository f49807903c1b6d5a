// Ranking by what a request means.
import MiniSearch from "minisearch";
import type { Entry } from "./entry.ts";
import { type Request, termOf, tokenize, understand } from "./words.ts";

const FIELD_WEIGHTS = { title: 2, tasks: 2, models: 2, ref: 1, about: 1 };
const MISMATCH = 0.4;
const CLOSE = 0.6;

export interface Ranked {
  entry: Entry;
  /** 1 for the best match. */
  relevance: number;
  /** It answers the request about as well as the best match does. */
  close: boolean;
}

export class Ranker {
  private readonly entries = new Map<string, Entry>();
  private readonly index = new MiniSearch<Entry>({
    idField: "ref",
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize,
    processTerm: termOf,
  });

  /** Brings the index in line with `entries`, touching only the objects that are new or gone. */
  update(entries: Entry[]): void {
    const current = new Map(entries.map((entry) => [entry.ref, entry]));
    for (const [ref, old] of this.entries) {
      if (current.get(ref) === old) continue;
      this.index.remove(old);
      this.entries.delete(ref);
    }
    for (const [ref, entry] of current) {
      if (this.entries.has(ref)) continue;
      this.index.add(entry);
      this.entries.set(ref, entry);
    }
  }

  rank(query: string, isWanted: (entry: Entry) => boolean): Ranked[] {
    const request = understand(query);
    const terms = [...new Set(tokenize([query, ...request.implied].join(" ")).map(termOf))].filter(
      (term) => term !== null,
    );
    const scores = new Map<string, number>(terms.length ? [] : [...this.entries.keys()].map((ref) => [ref, 1]));
    const named: Set<string>[] = [];
    // Term by term, since the library multiplies by the number of terms matched, which favours long descriptions.
    for (const term of terms) {
      const options = { boost: FIELD_WEIGHTS, tokenize: () => [term], processTerm: () => term };
      const exact = this.index.search(term, options);
      const hits =
        exact.length || term.length < 4
          ? exact
          : this.index.search(term, { ...options, prefix: true, fuzzy: term.length > 5 ? 1 : 0 });
      for (const { id, score } of hits) scores.set(id, (scores.get(id) ?? 0) + Math.sqrt(score));
      const fields = new Set(exact.flatMap(({ match }) => match[term] ?? []));
      if (fields.has("models") && !fields.has("tasks")) named.push(new Set(exact.map(({ id }) => id)));
    }
    const ranked = Array.from(scores, ([ref, score]) => {
      const entry = this.entries.get(ref) as Entry;
      return { entry, relevance: score * fit(entry, request) * popularity(entry) };
    })
      .filter(({ entry }) => isWanted(entry))
      .sort((a, b) => b.relevance - a.relevance || (b.entry.modified ?? 0) - (a.entry.modified ?? 0));
    const [best] = ranked;
    if (!best) return [];
    // Whoever names a model does not want another one first, however ready that is.
    const required = named.filter((refs) => refs.has(best.entry.ref));
    return ranked.map(({ entry, relevance }) => ({
      entry,
      relevance: relevance / best.relevance,
      close: relevance >= CLOSE * best.relevance && required.every((refs) => refs.has(entry.ref)),
    }));
  }
}

function fit(entry: Entry, { takes, makes }: Request): number {
  const makesIt = !makes || entry.makes.includes(makes);
  const takesIt =
    !takes || (takes.length ? takes.every((medium) => entry.takes.includes(medium)) : !entry.takes.length);
  return (makesIt ? 1 : MISMATCH) * (takesIt ? 1 : MISMATCH);
}

/** Popularity only tips the balance. The user's own workflows rank like the most used. */
function popularity({ origin, usage = 0 }: Entry): number {
  const own = origin === "server" || origin === "local" || origin === "basic";
  return 1 + (own ? 4 : Math.log10(usage + 1)) / 12;
}
