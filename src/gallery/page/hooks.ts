import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Group, MediaFile, Result } from "../../features/gallery/facts.ts";
import { ask, host, messageOf, pause } from "./server.ts";

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/** Loads again when `key` changes. What it had stays until then, so a picture that is replaced does not flicker. */
export function useLoaded<T>(key: string, load: (signal: AbortSignal) => Promise<T | undefined>): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useLayoutEffect(() => {
    const unwanted = new AbortController();
    const { signal } = unwanted;
    load(signal).then(
      (value) => signal.aborted || setLoaded({ value }),
      (error) => signal.aborted || setLoaded({ error: messageOf(error) }),
    );
    return () => unwanted.abort();
  }, [key]);
  return loaded;
}

export function useMedia(file: MediaFile | undefined, side?: number): Loaded<string> {
  return useLoaded(`${file?.key} ${side}`, async (signal) => file && host.mediaUrl(file, side, signal));
}

/** The server holds each answer for a moment while work is under way. This guards against one that does not. */
const LEAST_PAUSE_MS = 100;

/** A result or a group, kept up to date while it is under way. */
export function useView(id: string, offset = 0): Loaded<Result | Group> & { retry(): void } {
  const [loaded, setLoaded] = useState<Loaded<Result | Group>>({});
  const [attempt, setAttempt] = useState(0);
  useLayoutEffect(() => {
    let isWanted = true;
    async function follow(): Promise<void> {
      for (let wait = false; isWanted; wait = true) {
        const paced = pause(wait ? LEAST_PAUSE_MS : 0);
        const value = await ask("view", { id, offset, wait });
        if (isWanted) setLoaded({ value });
        if (!value.progress) return;
        await paced;
      }
    }
    follow().catch((error) => isWanted && setLoaded({ error: messageOf(error) }));
    return () => {
      isWanted = false;
    };
  }, [id, offset, attempt]);
  return { ...loaded, retry: () => setAttempt(attempt + 1) };
}

const TYPED_IN = "input:not([type=range]), textarea, select";

/** Keys that work anywhere on the screen, except while typing or where the focused element has its own use for them. */
export function useKeys(actions: Record<string, (() => unknown) | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const { key, target, ctrlKey, metaKey, altKey, defaultPrevented } = event;
      const takers = key.startsWith("Arrow") ? `${TYPED_IN}, input, video, audio, .zoomed, canvas` : TYPED_IN;
      const isTaken = key !== "Escape" && (target as Element).closest(takers);
      const action = latest.current[key];
      if (!action || isTaken || ctrlKey || metaKey || altKey || defaultPrevented) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

/** Runs `tick` every `ms` while the tab is in view. */
export function useInterval(ms: number | undefined, tick: () => void): void {
  const latest = useRef(tick);
  latest.current = tick;
  useEffect(() => {
    const timer = ms && setInterval(() => document.hidden || latest.current(), ms);
    return () => clearInterval(timer);
  }, [ms]);
}
