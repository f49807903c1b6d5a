// Checking the gallery between searches, so that a new request finds its results already checked.
import { sleep } from "../../../base/async.ts";
import { type Context, NOBODY } from "../../../services/context.ts";
import type { Entry } from "./entry.ts";
import type { ReadinessCache } from "./readiness.ts";

/** The call that follows a search is usually a run, which goes first. */
const HEAD_START_MS = 1000;

/** Checks one template at a time, those that can decide the order first. Gives up at the first failure. */
export function checkAhead(entries: Entry[], readiness: ReadinessCache, context: Context): void {
  const closing = new AbortController();
  const unwatched = { ...context, ...NOBODY, signal: closing.signal, hasRead: undefined };
  context.onClose(() => closing.abort());
  const templates = entries
    .filter(({ origin }) => origin === "template" || origin === "pack")
    .sort((a, b) => Number(a.hosted ?? false) - Number(b.hosted ?? false) || (b.usage ?? 0) - (a.usage ?? 0));
  const checkAll = async (): Promise<void> => {
    await sleep(HEAD_START_MS, closing.signal);
    for (const entry of templates) {
      closing.signal.throwIfAborted();
      await readiness.of([entry], unwatched, -Infinity);
    }
  };
  // A search checks for itself whatever is left.
  checkAll().catch(() => {});
}
