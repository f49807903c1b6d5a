// Waiting, trying again and working side by side. The libraries load only once a first try or a short list is not enough.
import { setTimeout as delay } from "node:timers/promises";

/** Timers overflow past this, and then fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const timerMs = (ms: number): number => Math.min(Math.max(0, Math.ceil(ms)), LONGEST_TIMER_MS);

/** Rejects when `signal` aborts. To wait for a condition, use `poll`. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return delay(timerMs(ms), undefined, { signal });
}

/** The result if it comes within `ms`, else undefined. The work itself goes on. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const { promise: late, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(resolve, timerMs(ms));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** A signal that aborts after `ms`, or when `signal` does: for work that must stop when time is up. */
export function deadline(ms: number, signal?: AbortSignal): AbortSignal {
  const timeout = AbortSignal.timeout(timerMs(ms));
  return signal ? AbortSignal.any([signal, timeout]) : timeout;
}

/** For a module that every call needs but start-up does not. Each `import()` asks the loader again, which is slow. */
export function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load();
    return loading;
  };
}

export interface Polling {
  everyMs: number;
  /** Unset: until `signal` aborts. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

type Falsy = undefined | null | false | 0 | "";

/** The first truthy result of `check`, or undefined when time is up. It checks at once, and once more at the end. */
export async function poll<T>(
  check: () => T | Falsy | Promise<T | Falsy>,
  { everyMs, timeoutMs = Infinity, signal }: Polling,
): Promise<T | undefined> {
  const end = performance.now() + timeoutMs;
  while (true) {
    signal?.throwIfAborted();
    const result = await check();
    if (result) return result;
    const left = end - performance.now();
    if (left <= 0) return undefined;
    await sleep(Math.min(everyMs, left), signal);
  }
}

export interface Retrying {
  /** Tries after the first. */
  retries: number;
  /** Whether this failure is worth another try. */
  when(error: unknown): boolean;
  /** The first pause. Each later one is `factor` times longer, up to `longestPauseMs`. */
  pauseMs: number;
  factor?: number;
  longestPauseMs?: number;
  signal?: AbortSignal;
}

/** Calls `work` until it succeeds, and throws its last error. A failure's `retryAfterMs` lengthens the pause. */
export async function retry<T>(work: () => Promise<T>, retrying: Retrying): Promise<T> {
  const { retries, when, pauseMs, factor = 2, longestPauseMs = Infinity, signal } = retrying;
  try {
    return await work();
  } catch (firstError) {
    if (retries === 0 || !when(firstError)) throw firstError;
    const { default: pRetry } = await import("p-retry");
    return pRetry((attempt) => (attempt === 1 ? Promise.reject(firstError) : work()), {
      retries,
      factor,
      signal,
      minTimeout: pauseMs,
      maxTimeout: longestPauseMs,
      async shouldRetry({ error }) {
        if (!when(error)) return false;
        if ("retryAfterMs" in error && typeof error.retryAfterMs === "number") await sleep(error.retryAfterMs, signal);
        return true;
      },
    });
  }
}

/** `work` for each item, at most `atOnce` at a time. Results keep the items' order, and the first failure rejects. */
export async function pool<T, R>(
  items: Iterable<T>,
  atOnce: number,
  work: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const list = [...items];
  if (list.length <= atOnce) return Promise.all(list.map((item, index) => work(item, index)));
  const { default: pMap } = await import("p-map");
  return (await pMap(list, work, { concurrency: atOnce })) as R[];
}
