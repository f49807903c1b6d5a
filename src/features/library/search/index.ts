// discover_workflows: the workflows that fit a request, those that run now for free first.

import { lines, type PageRequest, pageOf, quote } from "../../../base/text.ts";
import { Unreachable } from "../../../services/comfy/http.ts";
import type { Context, Reply } from "../../../services/context.ts";
import type { Entry, Origin } from "./entry.ts";
import { type Listing, libraryOf } from "./library.ts";
import type { Ranked } from "./rank.ts";
import { resultData, resultLine } from "./result.ts";
import { isReady, type Verdict } from "./verdict.ts";

export interface DiscoverRequest extends PageRequest {
  query?: string;
  source?: "server" | "template" | "pack" | "local";
  directory_path?: string;
}

/** The most close matches that are checked against the server to decide the order. */
const MOST_JUDGED = 120;
/** Between two matches that are nearly as good, the one that costs nothing wins. */
const PAID_WEIGHT = 0.8;
const SOURCE_OF: Record<Origin, DiscoverRequest["source"]> = {
  server: "server",
  template: "template",
  example: "template",
  pack: "pack",
  basic: "pack",
  local: "local",
};

function order(ranked: Ranked[], verdicts: Map<Entry, Verdict>): Entry[] {
  const weighed = ranked.map(({ entry, relevance }) => {
    const verdict = verdicts.get(entry);
    const paid = entry.hosted || verdict?.runtime === "api" || verdict?.runtime === "mixed";
    return { entry, weight: (isReady(verdict) ? 1 : 0) + relevance * (paid ? PAID_WEIGHT : 1) };
  });
  return weighed.sort((a, b) => b.weight - a.weight).map(({ entry }) => entry);
}

export async function discoverWorkflows(request: DiscoverRequest, context: Context): Promise<Reply> {
  const since = performance.now();
  const { query = "", source, directory_path } = request;
  const library = libraryOf(context);
  // With ComfyUI down, packs and local files can still be found.
  let offline: Unreachable | undefined;
  const online = (listing: Promise<Listing>): Promise<Listing> =>
    listing.catch((error: unknown) => {
      if (!(error instanceof Unreachable) || source === "server" || source === "template") throw error;
      offline = error;
      return { entries: [] };
    });
  const listings = await Promise.all([
    online(library.saved(context)),
    library.local(context, directory_path),
    online(library.templates(context)),
    online(library.basic(context)),
    library.packs(),
  ]);
  library.ranker.update(listings.flatMap(({ entries }) => entries));
  const ranked = library.ranker.rank(query, ({ origin }) => !source || SOURCE_OF[origin] === source);

  const judge = async (entries: Entry[]): Promise<Map<Entry, Verdict>> =>
    offline ? new Map() : library.judge.verdicts(entries, context, since);
  const contenders = ranked.filter(({ entry, close }) => close && !entry.hosted).slice(0, MOST_JUDGED);
  const { items, more } = pageOf(order(ranked, await judge(contenders.map(({ entry }) => entry))), request, 8);
  const verdicts = await judge(items);
  const unread = listings.reduce((sum, listing) => sum + (listing.unread ?? 0), 0);
  const nothing = ranked.length
    ? `There are only ${ranked.length} matches.`
    : `Nothing matches ${quote(query)}. Name a task, model or node in English, such as "image to video" or "SDXL".`;
  return {
    text: lines(
      offline && `${offline.message} These are only packs and local files, unchecked.`,
      ...items.map((entry) => resultLine(entry, verdicts.get(entry))),
      !items.length && nothing,
      more,
      unread && `${unread} of your files have not been read yet, and were matched by name only. Ask again for more.`,
    ),
    data: { total: ranked.length, workflows: items.map((entry) => resultData(entry, verdicts.get(entry))) },
  };
}
