// One page of a typed search, with its pictures on a sheet.
import { kindOfName } from "../../media/kind.ts";
import type { Cell } from "../../media/sheet.ts";
import type { Context, Picture } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Output } from "../../services/store/run.ts";
import { collect } from "../runs/collect.ts";
import { shortId } from "../runs/find.ts";
import { cellPictureOf, sheetOf } from "../runs/previews.ts";
import type { Span } from "./dates.ts";
import { type Filter, parseQuery, STATUSES, type Status } from "./query.ts";
import { type Coverage, type Hit, type Page, refreshIndex, searchHistory } from "./search.ts";

const CURSOR = /(?<!\S)cursor: ?(\S+)/i;

export interface Found extends Page, Coverage {
  /** The dates that the query was taken to mean. */
  span: Span;
  /** Nothing fitted those dates, so the hits are from any time. */
  isOutsideSpan: boolean;
  /** Where a status was asked for and nothing has it: how many results fit the rest of the query, by status. */
  byStatus?: [status: Status, count: number][];
  sheet?: Picture;
}

/** A result's first picture. One that is gone, or whose name on the server is now another job's, gives nothing. */
export async function pictureOf(
  { id, files }: Pick<Hit, "id" | "files">,
  context: Context,
): Promise<Uint8Array | undefined> {
  const run = new Ledger(context).get(id);
  const isPicture = ({ filename }: Output): boolean => kindOfName(filename) === "image";
  const read = async (): Promise<Uint8Array | undefined> => {
    const first = files.filter(isPicture).slice(0, 1);
    const [picture] = run ? await collect({ ...run, files: first }, context, { isLookOnly: true }) : first;
    return picture && cellPictureOf(picture, context);
  };
  return read().catch(() => undefined);
}

async function sheetOfHits(hits: Hit[], context: Context): Promise<Picture | undefined> {
  const cellOf = async (hit: Hit): Promise<Cell> => ({
    image: await pictureOf(hit, context),
    label: [shortId(hit.id)],
  });
  const cells = (await Promise.all(hits.map(cellOf))).filter(({ image }) => image);
  return cells.length > 0 ? sheetOf(cells) : undefined;
}

function countByStatus(filter: Filter, context: Context): Found["byStatus"] {
  return STATUSES.map((status) => [
    status,
    searchHistory({ ...filter, statuses: [status] }, { limit: 1 }, context).total,
  ]);
}

/** `cursor:…` in the query asks for a later page. */
export async function findPast(query: string, context: Context): Promise<Found> {
  const { from, to, ...words } = parseQuery(query.replace(CURSOR, ""));
  const paging = { cursor: CURSOR.exec(query)?.[1] };
  const coverage = await refreshIndex(context);
  const exact = searchHistory({ ...words, from, to }, paging, context);
  // People misremember when they made something, but not what it showed.
  const isOutsideSpan = exact.total === 0 && (from ?? to) !== undefined && Boolean(words.terms?.length);
  const page = isOutsideSpan ? searchHistory(words, paging, context) : exact;
  const byStatus = page.total === 0 && words.statuses ? countByStatus({ ...words, from, to }, context) : undefined;
  return {
    ...page,
    ...coverage,
    span: { from, to },
    isOutsideSpan,
    byStatus,
    sheet: await sheetOfHits(page.hits, context),
  };
}
