// A search's results, of which only the pages near the screen are held. Of the others it keeps just the cursors.
import { type Card, HISTORY_PAGE } from "../../features/gallery/facts.ts";
import { ask, host, messageOf } from "./server.ts";
import { Store } from "./store.ts";

/** What a reload needs to come back to the same place. */
interface Place {
  /** Of each page that is known to exist. The first has none. */
  cursors: string[];
  /** The card at the top of the screen. */
  top: number;
}

const pageOf = (index: number): number => Math.floor(index / HISTORY_PAGE);

export class Pager {
  readonly changed = new Store(0);
  readonly place: Place;
  error?: string;
  isComplete = true;
  /** The card that was opened last, which gets the focus back. */
  opened?: string;
  private readonly pages = new Map<number, Card[]>();
  private readonly loading = new Set<number>();
  private wanted: number[] = [];

  constructor(readonly query: string) {
    // A chat's frame may have no storage.
    const stored = !host.isChat && sessionStorage.getItem(`place ${query}`);
    this.place = stored ? JSON.parse(stored) : { cursors: [""], top: 0 };
  }

  /** As far as is known. A page that has not arrived counts as full. */
  get count(): number {
    const last = this.place.cursors.length - 1;
    return last * HISTORY_PAGE + (this.pages.get(last)?.length ?? HISTORY_PAGE);
  }

  at(index: number): Card | undefined {
    return this.pages.get(pageOf(index))?.[index % HISTORY_PAGE];
  }

  /** Loads the pages that hold these cards, and lets go of those further off. */
  show(first: number, last: number): void {
    const [from, to] = [pageOf(first), Math.min(pageOf(last), this.place.cursors.length - 1)];
    this.wanted = Array.from({ length: to - from + 1 }, (_, index) => from + index);
    for (const page of this.pages.keys()) if (page < from - 1 || page > to + 1) this.pages.delete(page);
    for (const page of this.wanted) if (!this.pages.has(page) && !this.error) void this.load(page);
  }

  refresh(): void {
    for (const page of this.wanted) void this.load(page);
  }

  remember(): void {
    if (!host.isChat) sessionStorage.setItem(`place ${this.query}`, JSON.stringify(this.place));
  }

  /** The result `step` cards from this one. */
  beside(id: string, step: number): string | undefined {
    const index = this.indexOf(id);
    if (index === undefined) return undefined;
    this.opened = id;
    this.show(Math.max(0, index - 2), index + 2);
    return this.at(index + step)?.id;
  }

  indexOf(id: string | undefined): number | undefined {
    for (const [page, cards] of this.pages) {
      const at = cards.findIndex((card) => card.id === id);
      if (at >= 0) return page * HISTORY_PAGE + at;
    }
    return undefined;
  }

  private async load(page: number): Promise<void> {
    const { cursors } = this.place;
    const cursor = cursors[page];
    if (cursor === undefined || this.loading.has(page)) return;
    this.loading.add(page);
    try {
      const { cards, next, isComplete } = await ask("search", { query: this.query, cursor: cursor || undefined });
      if (cursors[page] !== cursor) return;
      // New results have moved this page's end, so the later pages no longer join on to it.
      if (next !== cursors[page + 1]) {
        cursors.splice(page + 1, Infinity, ...(next ? [next] : []));
        for (const later of this.pages.keys()) if (later > page) this.pages.delete(later);
      }
      this.pages.set(page, cards);
      Object.assign(this, { error: undefined }, page === 0 && { isComplete });
    } catch (error) {
      this.error = messageOf(error);
    } finally {
      this.loading.delete(page);
      this.changed.set(this.changed.value + 1);
    }
  }
}
