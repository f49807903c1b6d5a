// A sweep or a batch as a grid that fills while it runs.
import { sleep } from "../../base/async.ts";
import { clip } from "../../base/text.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Context } from "../../services/context.ts";
import type { Row } from "../../services/store/batches.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Run } from "../../services/store/run.ts";
import { loadBatch, rowsOf } from "../batches/record.ts";
import { isUnderWay } from "../batches/report.ts";
import { statusOf } from "../history/entries.ts";
import { isStarred } from "../history/stars.ts";
import { labelsOf } from "../runs/sweep/labels.ts";
import { loadSweep } from "../runs/sweep/record.ts";
import { coverOf, LONGEST_CAPTION } from "./cards.ts";
import { type Card, GROUP_PAGE, type Group } from "./facts.ts";
import { progressOfRun } from "./result.ts";

const BATCH_PAUSE_MS = 700;

/** A file's path says no more than the row's name. Words speak for themselves, and a number needs its column. */
function describeValues({ name: _, ...values }: Record<string, unknown>): string {
  return Object.entries(values)
    .filter(([, value]) => typeof value !== "object" && kindOfName(`${value}`) === "other")
    .map(([column, value]) => (typeof value === "string" && /\p{L}/u.test(value) ? value : `${column}=${value}`))
    .join(", ");
}

function cardOf(run: Run, caption: string, context: Context): Card {
  const { id, isOpen, files } = run;
  if (isOpen) return { id, caption, status: "unfinished" };
  return { id, caption, status: statusOf(run), isStarred: isStarred(id, context), ...coverOf(id, files) };
}

export async function sweepOf(id: string, waits: boolean, context: Context): Promise<Group> {
  const current = (await loadSweep(id, context)).runs.find(({ isOpen }) => isOpen);
  const progress = current && (await progressOfRun(current, waits, context));
  const { runs, columns } = await loadSweep(id, context);
  const labels = labelsOf(runs.map(({ request }) => request.varied ?? {}));
  const cards = runs.map((run, index) => cardOf(run, labels[index]?.join("\n") ?? "", context));
  const count = (wanted: Card["status"]): number => cards.filter(({ status }) => status === wanted).length;
  return {
    ...{
      type: "sweep",
      id,
      columns,
      cards,
      total: cards.length,
      done: count("succeeded"),
      failed: count("failed"),
      incomplete: count("incomplete"),
    },
    progress: count("unfinished") ? (progress ?? { message: "running" }) : undefined,
  };
}

export async function batchOf(id: string, offset: number, waits: boolean, context: Context): Promise<Group> {
  if (waits && (await isUnderWay(id, context))) await sleep(BATCH_PAUSE_MS, context.signal);
  const isRunning = await isUnderWay(id, context);
  const batch = loadBatch(id, context);
  const list = rowsOf(batch, context);
  const ledger = new Ledger(context);
  const cardOfRow = ({ run: runId, name, state, error, cells }: Row): Card => {
    const run = runId && state !== "again" ? ledger.get(runId) : undefined;
    const about = state === "failed" ? error : describeValues({ ...cells.fields, ...cells.swept });
    const caption = clip(`${name}\n${about ?? ""}`, LONGEST_CAPTION);
    if (run) return cardOf(run, caption, context);
    return { caption, status: state === "failed" ? "failed" : isRunning ? "unfinished" : "cancelled" };
  };
  const [rows = []] = list.pages(offset);
  const { total, done, failed } = list.counts();
  return {
    ...{ type: "batch", id, total, done, failed, reason: batch.reason },
    cards: rows.slice(0, GROUP_PAGE).map(cardOfRow),
    progress: isRunning ? { message: batch.stage } : undefined,
  };
}
