// The server's node definitions, cached. Building the whole list stalls ComfyUI, so runs ask class by class.
import { pool } from "../../base/async.ts";
import { ifFound } from "../../base/net/errors.ts";
import { type Catalogue, catalogueOf, type NodeDef } from "../../workflow/catalogue.ts";
import type { Http } from "./http.ts";

const CLASS_LIFE_MS = 60_000;
const WHOLE_LIFE_MS = 300_000;
const REQUESTS_AT_ONCE = 16;

interface Cached<T> {
  value: Promise<T>;
  at: number;
}

export interface Freshness {
  /** Accept nothing that was fetched before this moment, a `performance.now()`. */
  since?: number;
}

export class NodeCatalogue {
  private readonly classes = new Map<string, Cached<NodeDef | undefined>>();
  private whole?: Cached<Catalogue>;

  constructor(
    private readonly http: Http,
    private readonly fetchAll = async () => (await import("./whole-catalogue.ts")).fetchCatalogue(http),
  ) {}

  /** The definitions of those classes that are installed. */
  async of(names: Iterable<string>, { since = -Infinity }: Freshness = {}): Promise<Catalogue> {
    // Only ComfyUI itself has a route for one class.
    if (this.http.server.dialect !== "comfyui") return this.all({ since });
    const oldest = Math.max(since, performance.now() - CLASS_LIFE_MS);
    const found = new Map<string, NodeDef>();
    await pool(new Set(names), REQUESTS_AT_ONCE, async (name) => {
      const definition = await this.one(name, oldest);
      if (definition) found.set(name, definition);
    });
    return found;
  }

  /** Every definition, for searching. Bounds beyond 2^53 are rounded here, as exact parsing is slow at this size. */
  all({ since = -Infinity }: Freshness = {}): Promise<Catalogue> {
    if (!this.whole || this.whole.at < Math.max(since, performance.now() - WHOLE_LIFE_MS)) {
      this.whole = cache(this.fetchAll());
    }
    return this.whole.value;
  }

  /**
   * Runs `check` on the cached definitions and, if it refuses or `isBad` says so, once more on fresh ones:
   * a file or a pack may have been added since they were read.
   */
  async checked<T>(
    names: string[],
    check: (catalogue: Catalogue) => T | Promise<T>,
    isBad: (result: T) => boolean,
  ): Promise<T> {
    const since = performance.now();
    const cached = await this.of(names);
    const wasFresh = (
      this.http.server.dialect !== "comfyui" ? [this.whole] : names.map((name) => this.classes.get(name))
    ).every((entry) => entry && entry.at >= since);
    try {
      const result = await check(cached);
      if (wasFresh || !isBad(result)) return result;
    } catch (error) {
      if (wasFresh) throw error;
    }
    return check(await this.of(names, { since }));
  }

  /** For when the server may have restarted with other nodes. */
  forget(): void {
    this.classes.clear();
    this.whole = undefined;
  }

  private one(name: string, oldest: number): Promise<NodeDef | undefined> {
    let entry = this.classes.get(name);
    if (!entry || entry.at < oldest) {
      entry = cache(this.fetchOne(name));
      this.classes.set(name, entry);
    }
    return entry.value;
  }

  private async fetchOne(name: string): Promise<NodeDef | undefined> {
    const reply = await ifFound(this.http.json<object>(`/api/object_info/${encodeURIComponent(name)}`));
    // A 404 is about the route, not the class: a proxy decoded the slash in its name, or braces confused the router.
    return (reply ? catalogueOf(reply) : await this.all()).get(name);
  }
}

/** Callers share a request in flight, but a failure is not remembered. */
function cache<T>(value: Promise<T>): Cached<T> {
  const entry = { value, at: performance.now() };
  value.catch(() => {
    entry.at = -Infinity;
  });
  return entry;
}
