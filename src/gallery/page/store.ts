// The little state that the whole page shares.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Route, ToolResult } from "./hosts/host.ts";

export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, redraw] = useState(0);
  useLayoutEffect(() => store.subscribe(() => redraw((count) => count + 1)), [store]);
  return store.value;
}

/** Unset in a chat until it is known what the call is about. */
export const route = new Store<Route | undefined>(undefined);
/** The reply of the call that the page is shown under. */
export const reply = new Store<ToolResult | undefined>(undefined);
export const toast = new Store<{ text: string; isError?: boolean } | undefined>(undefined);
/** The results before and after the open one, in the grid that it was opened from. */
export const neighbours = new Store<(id: string, step: number) => string | undefined>(() => undefined);
