// The workflows that fit a request, those that run now for free first.

import { Refusal } from "../../../base/errors.ts";
import { Unreachable } from "../../../base/net/errors.ts";
import { type PageRequest, pageOf } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import type { Entry, Origin } from "./entry.ts";
import type { Glance } from "./glance.ts";
import { type Listing, libraryOf } from "./library.ts";
import { PAID_WEIGHT, type Ranked } from "./rank.ts";
import { isReady, type Readiness } from "./readiness.ts";

const SOURCE_OF = {
  server: "server",
  template: "template",
  example: "template",
  blueprint: "template",
  pack: "pack",
  basic: "pack",
  local: "local",
} as const satisfies Record<Origin, string>;

export interface Search extends PageRequest {
  query?: string;
  source?: (typeof SOURCE_OF)[Origin];
  /** Another local folder to look in. */
  folder?: string;
}

export interface Match {
  entry: Entry;
  /** Unset while ComfyUI cannot be reached, and for a blueprint: a whole workflow that runs now should come first. */
  readiness?: Readiness;
  /** In place of `readiness`, for a template that lacks a model. */
  glance?: Glance;
}

export interface SearchResult {
  /** One page of them. */
  matches: Match[];
  total: number;
  /** How many close matches come after this page. The rest of `total` may share a single word with the query. */
  closeAfter: number;
  /** How many of the user's files have not been read yet, and so could match by name only. */
  unread: number;
  /** Why ComfyUI was not searched. */
  offline?: Unreachable;
  /** Why the server's saved workflows are left out, though it answers. */
  unlisted?: Refusal;
}

const RESULTS_PER_PAGE = 8;
/** The most close matches that are checked against the server to decide the order. */
const MOST_CHECKED = 120;

function order(ranked: Ranked[], matches: Match[]): Entry[] {
  const checked = new Map(matches.map(({ entry, readiness }) => [entry, readiness]));
  const weighed = ranked.map(({ entry, relevance }) => {
    const readiness = checked.get(entry);
    // The ranking has already weighed what the gallery says is paid.
    const paid = !entry.hosted && readiness?.cost?.usesApiNodes;
    return { entry, weight: (isReady(readiness) ? 1 : 0) + relevance * (paid ? PAID_WEIGHT : 1) };
  });
  return weighed.sort((a, b) => b.weight - a.weight).map(({ entry }) => entry);
}

export async function searchWorkflows(request: Search, context: Context): Promise<SearchResult> {
  const since = performance.now();
  const { query = "", source, folder } = request;
  const library = libraryOf(context);
  // With ComfyUI down, packs and local files can still be found.
  let offline: Unreachable | undefined;
  let unlisted: Refusal | undefined;
  const online = (listing: Promise<Listing>): Promise<Listing> =>
    listing.catch((error: unknown) => {
      if (!(error instanceof Unreachable) || source === "server" || source === "template") throw error;
      offline = error;
      return { entries: [] };
    });
  const listings = await Promise.all([
    online(library.saved(context)).catch((error: unknown): Listing => {
      if (!(error instanceof Refusal) || source === "server" || error instanceof Unreachable) throw error;
      unlisted = error;
      return { entries: [] };
    }),
    library.local(context, folder),
    online(library.templates(context)),
    online(library.basic(context)),
    library.packs(),
  ]);
  library.ranker.update(listings.flatMap(({ entries }) => entries));
  const ranked = library.ranker.rank(query, ({ origin }) => !source || SOURCE_OF[origin] === source);

  const check = async (entries: Entry[]): Promise<Match[]> => {
    if (offline) return entries.map((entry) => ({ entry }));
    const lacking = await library.glances.lacking(entries, context, since);
    const others = entries.filter((entry) => entry.origin !== "blueprint" && !lacking.has(entry));
    const checked = await library.readiness.of(others, context, since);
    return entries.map((entry) => ({ entry, readiness: checked.get(entry), glance: lacking.get(entry) }));
  };
  const contenders = ranked.filter(({ entry, close }) => close && !entry.hosted).slice(0, MOST_CHECKED);
  const ordered = order(ranked, await check(contenders.map(({ entry }) => entry)));
  const { items } = pageOf(ordered, request, RESULTS_PER_PAGE);
  const later = new Set(ordered.slice((request.offset ?? 0) + items.length));
  const closeAfter = ranked.filter(({ entry, close }) => close && later.has(entry)).length;
  const unread = listings.reduce((sum, listing) => sum + (listing.unread ?? 0), 0);
  return { matches: await check(items), total: ranked.length, closeAfter, unread, offline, unlisted };
}
