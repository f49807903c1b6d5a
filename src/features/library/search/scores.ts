// BM25 scores of a request's words: against what each workflow says of itself, and against what each task does.
import MiniSearch from "minisearch";
import type { Entry } from "./entry.ts";
import { TASKS } from "./tasks/index.ts";
import type { Task } from "./tasks/task.ts";
import { pairsOf, termsOf } from "./words.ts";

const FIELD_WEIGHTS = { title: 2, tasks: 2, models: 2, ref: 1, about: 0.5 };
const MODEL_WEIGHT = 3;
const WORD_WEIGHT = 0.7;
const MOST_KEYWORDS = 3;
const PAIR_WEIGHT = 0.7;
const RELATED_WEIGHT = 0.55;
/** These words count again in what a workflow takes and makes, so here they count for half. */
export const MEDIA = new Set(termsOf("image video text prompt"));
const weightOf = (term: string): number => (MEDIA.has(term) ? 0.5 : 1);

// Searches go term by term, since the library multiplies by the number of terms matched, which favours long texts.
const ONE_TERM = { tokenize: (term: string) => [term] };

const taskIndex = new MiniSearch<Task & { id: number }>({
  fields: ["says", "related"],
  tokenize: (text, field) => [...new Set([...termsOf(text), ...(field === "says" ? pairsOf(text) : [])])],
  searchOptions: { ...ONE_TERM, boost: { related: RELATED_WEIGHT }, bm25: { k: 1.2, b: 0.3, d: 0 } },
});
taskIndex.addAll(TASKS.map((task, id) => ({ ...task, id })));

function add<K>(scores: Map<K, number>, key: K, score: number): void {
  scores.set(key, (scores.get(key) ?? 0) + score);
}

export function scoreTasks(query: string): Map<Task, number> {
  const scores = new Map<Task, number>();
  const count = (term: string, weight: number): void => {
    for (const { id, score } of taskIndex.search(term)) add(scores, TASKS[id] as Task, score * weight);
  };
  for (const term of new Set(termsOf(query))) count(term, weightOf(term));
  for (const pair of new Set(pairsOf(query))) count(pair, PAIR_WEIGHT);
  return scores;
}

export interface WordScores {
  /** By ref, as are the others. */
  scores: Map<string, number>;
  /** For each word that names a model, the workflows that have it. */
  models: Set<string>[];
  /** The workflows whose title or file name has every word. */
  called: Set<string>;
}

export class WordIndex extends MiniSearch<Entry> {
  /** The first word of each model's name. */
  private readonly families = new Set<string>();

  constructor() {
    super({
      fields: Object.keys(FIELD_WEIGHTS),
      // Published names have capitals within brands: "LongCat" is no match for a cat. In users' files they part words.
      extractField: (entry, field) => {
        if (field === "id") return entry.ref;
        const text = String(entry[field as keyof Entry]);
        return entry.origin === "template" || entry.origin === "blueprint" ? text.toLowerCase() : text;
      },
      tokenize: termsOf,
      searchOptions: { ...ONE_TERM, boost: FIELD_WEIGHTS },
    });
  }

  override add(entry: Entry): void {
    super.add(entry);
    for (const model of entry.models)
      for (const term of termsOf(model.split(/[\s_-]/)[0]?.toLowerCase() ?? "")) this.families.add(term);
  }

  score(terms: string[]): WordScores {
    const scores = new Map<string, number>();
    const inName = new Map<string, number>();
    const models: Set<string>[] = [];
    for (const term of terms) {
      const exact = this.search(term);
      const isEveryday = taskIndex.search(term).length > 0;
      const mayBeMistyped = !exact.length && !isEveryday && term.length > 3;
      const hits = mayBeMistyped ? this.search(term, { prefix: true, fuzzy: term.length > 5 ? 1 : 0 }) : exact;
      // In a sentence, "mini" and "preview" are plain words, though some models' names end in them.
      const mayBeModel = !isEveryday && (terms.length <= MOST_KEYWORDS || this.families.has(term));
      const isModel = mayBeModel && exact.some(({ match }) => match[term]?.includes("models"));
      if (isModel) models.push(new Set(exact.map(({ id }) => id)));
      const weight = weightOf(term) * (isModel ? MODEL_WEIGHT : WORD_WEIGHT);
      for (const { id, score, match } of hits) {
        add(scores, id, Math.sqrt(score) * weight);
        if (match[term]?.some((field) => field === "title" || field === "ref")) add(inName, id, 1);
      }
    }
    return { scores, models, called: new Set(inName.keys().filter((ref) => inName.get(ref) === terms.length)) };
  }
}
