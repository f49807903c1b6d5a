// Past work as a grid of cards.
import { basename } from "node:path";
import { clip } from "../../base/text.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Context } from "../../services/context.ts";
import type { Output } from "../../services/store/run.ts";
import { parseQuery } from "../history/query.ts";
import { refreshIndex, searchHistory } from "../history/search.ts";
import { pathOnServer } from "../runs/past.ts";
import { type Card, HISTORY_PAGE, type HistoryPage, type MediaFile } from "./facts.ts";

/** The page asks again until all is indexed, and shows what there is meanwhile. */
const INDEXING_SECONDS = 1;
export const LONGEST_CAPTION = 160;

/** Previews count only where nothing was saved. */
export function filesOf(id: string, outputs: Output[]): MediaFile[] {
  const hasSaved = outputs.some(({ type }) => type !== "temp");
  return outputs.flatMap((output, position) => {
    const { filename, type, bytes, path } = output;
    if (hasSaved && type === "temp") return [];
    const ref = `run:${id}/${pathOnServer(output)}`;
    return { key: `${id}/${position}`, name: basename(path ?? filename), kind: kindOfName(filename), ref, bytes, path };
  });
}

export function coverOf(id: string, outputs: Output[]): Pick<Card, "cover" | "fileCount"> {
  const files = filesOf(id, outputs);
  return { cover: files.find(({ kind }) => kind === "image") ?? files[0], fileCount: files.length };
}

export async function historyPage(query: string, cursor: string | undefined, context: Context): Promise<HistoryPage> {
  const filter = parseQuery(query);
  const isComplete = cursor ? true : (await refreshIndex(context, INDEXING_SECONDS)).isComplete;
  const { hits, next } = searchHistory(filter, { limit: HISTORY_PAGE, cursor }, context);
  const cards = hits.map(({ id, status, prompt, files, error, isStarred }): Card => {
    const caption = clip(error || prompt || (files[0]?.filename ?? ""), LONGEST_CAPTION);
    return { id, caption, isStarred, status, ...coverOf(id, files) };
  });
  return { cards, next, isComplete };
}
