// Ranking by what a request means: the words of each workflow, the words of its task, and what goes in and comes out.
import type { Entry } from "./entry.ts";
import { type Request, understand } from "./request.ts";
import { MEDIA, scoreTasks, WordIndex } from "./scores.ts";
import { tasksOf } from "./tasks/index.ts";
import type { Task } from "./tasks/task.ts";
import { termsOf } from "./words.ts";

/** What a general task scores for its shape alone: a little less than one telling word. */
const SHAPE_SCORE = 2.5;
/** What a workflow scores for a name that the request holds whole. */
const NAME_SCORE = 8;
const CALLED_WEIGHT = 1.3;
const MISMATCH = { said: 0.5, guessed: 0.8 };
/** Between two matches that are nearly as good, the one that costs nothing wins. */
export const PAID_WEIGHT = 0.8;
/** For a task's second workflow, and again for the rest, so that another reading of the request shows near the top. */
const REPEAT_WEIGHT = 0.5;
const CLOSE = 0.65;

export interface Ranked {
  entry: Entry;
  /** 1 for the best match. */
  relevance: number;
  /** It answers the request about as well as the best match does. */
  close: boolean;
}

export class Ranker {
  private readonly known = new Map<string, { entry: Entry; tasks: Task[]; name: string[] }>();
  private readonly index = new WordIndex();

  /** Brings the index in line with `entries`, touching only the objects that are new or gone. */
  update(entries: Entry[]): void {
    const current = new Map(entries.map((entry) => [entry.ref, entry]));
    for (const [ref, { entry }] of this.known) {
      if (current.get(ref) === entry) continue;
      this.index.remove(entry);
      this.known.delete(ref);
    }
    for (const [ref, entry] of current) {
      if (this.known.has(ref)) continue;
      this.index.add(entry);
      const tasks = tasksOf(entry);
      this.known.set(ref, { entry, tasks, name: tellingName(entry, tasks) });
    }
  }

  /** The best first. */
  rank(query: string, isWanted: (entry: Entry) => boolean): Ranked[] {
    const request = understand(query);
    const terms = [...new Set(termsOf(query))];
    const { scores, models, called } = this.index.score(terms);
    const byTask = scoreTasks(query);
    const scored = [...this.known.values()]
      .filter(({ entry }) => isWanted(entry))
      .map(({ entry, tasks, name }) => {
        // "A glowing forest" describes a new picture, and does not ask for the filter "Glow".
        const isDescription = request.isProse && !request.takes.length && entry.takes.length > 0;
        const named = isDescription ? 0 : name.filter((term) => terms.includes(term)).length / (name.length || 1);
        const { task, score } = bestTask(terms.length ? tasks : [], byTask, request);
        const words =
          (score + NAME_SCORE * named + (scores.get(entry.ref) ?? 0)) * (called.has(entry.ref) ? CALLED_WEIGHT : 1);
        const match = (terms.length ? words * fit(entry, request) : 1) * popularity(entry);
        return { entry, task, match, weight: match * (entry.hosted ? PAID_WEIGHT : 1) };
      })
      .filter(({ match }) => match > 0)
      .sort((a, b) => b.weight - a.weight || (b.entry.modified ?? 0) - (a.entry.modified ?? 0));
    const [best] = scored;
    if (!best) return [];
    // Whoever names a model does not want another one first, however ready that is.
    const required = models.filter((refs) => refs.has(best.entry.ref));
    const shown = new Map<Task | undefined, number>();
    return scored
      .map(({ entry, task, match, weight }) => {
        const repeats = task && !required.length && !called.has(entry.ref) ? (shown.get(task) ?? 0) : 0;
        shown.set(task, Math.min((shown.get(task) ?? 0) + 1, 2));
        return {
          entry,
          relevance: (weight / best.weight) * REPEAT_WEIGHT ** repeats,
          close: match >= CLOSE * best.match && required.every((refs) => refs.has(entry.ref)),
        };
      })
      .sort((a, b) => b.relevance - a.relevance);
  }
}

/**
 * The words of a name such as "Film Grain", where they are all that tells what a workflow does. Templates and packs
 * have descriptions, and a name that fits a task scores through that task.
 */
function tellingName({ origin, title }: Entry, tasks: Task[]): string[] {
  const name = title.replace(/\(.*/, "");
  if (origin === "template" || origin === "pack" || tasks.some(({ names }) => names.test(name.toLowerCase())))
    return [];
  return [...new Set(termsOf(name))].filter((term) => !MEDIA.has(term));
}

/** Which of a workflow's tasks the request is most likely after. */
function bestTask(tasks: Task[], scores: Map<Task, number>, request: Request): { task?: Task; score: number } {
  const shape = request.isProse && `${request.takes.join() || "text"} to ${request.makes}`;
  const forShape = tasks.every((task) => task.shape) ? SHAPE_SCORE : SHAPE_SCORE / 2;
  const [best = { score: 0 }] = tasks
    .map((task) => ({ task, score: (scores.get(task) ?? 0) + (task.shape === shape ? forShape : 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  return best;
}

function fit(entry: Entry, { takes, saysTakes, makes, saysMakes }: Request): number {
  // The files of a workflow that starts from text are optional.
  const takesIt = takes.length
    ? takes.every((medium) => entry.takes.includes(medium))
    : !entry.takes.length || entry.tasks.some((task) => task.startsWith("text "));
  const weigh = (fits: boolean, said: boolean): number => (fits ? 1 : MISMATCH[said ? "said" : "guessed"]);
  // A request for text names the medium that the text is about.
  return weigh(takesIt, saysTakes) * weigh(entry.makes.includes(makes), saysMakes && !entry.makes.includes("text"));
}

/** Popularity only tips the balance. The user's own workflows rank like the most used. */
function popularity({ origin, usage = 0 }: Entry): number {
  const own = origin === "server" || origin === "local" || origin === "basic";
  return 1 + (own ? 4 : Math.log10(usage + 1)) / 20;
}
