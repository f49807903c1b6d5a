// What becomes of a row when its run ends, how fast the batch goes, and when it should give up.

import type { Refusal } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import { clip, formatSeconds } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Row, RowList } from "../../services/store/batches.ts";
import type { Run } from "../../services/store/run.ts";
import { unsavedFiles } from "../runs/collect.ts";
import { shortfallsOf } from "../runs/findings.ts";
import { isUsable, runStatusOf } from "../runs/status.ts";
import type { SentRow } from "./flights.ts";
import { changeBatch } from "./record.ts";
import type { Order } from "./runner.ts";

const FAILURES_IN_A_ROW = 5;
/** A row that is lost this often is probably what brings ComfyUI down. */
const MOST_LOSSES = 4;
const PACE = { overRows: 20, savedEveryMs: 1000 };
const LONGEST_ERROR = 500;

function errorOf(run: Run): string {
  const { error } = run.outcome;
  const [unsaved] = unsavedFiles(run);
  if (run.state === "cancelled") return "cancelled";
  if (error)
    return [error.node && `node ${error.node} (${error.nodeType})`, error.type, error.message.trim()]
      .filter(Boolean)
      .join(": ");
  const [shortfall] = shortfallsOf(run);
  if (shortfall && !unsaved) return `not applied: ${shortfall.line ?? shortfall.code}`;
  return unsaved ? `not saved: ${unsaved.problem?.detail ?? unsaved.problem?.code}` : runStatusOf(run);
}

/** Failures of one kind differ only in a name, a value or a path. */
const causeOf = (error: string): string => error.replace(/"[^"]*"|'[^']*'|\S*[\\/]\S*|(?<!node )\b\d[\d.]*/g, "");

/** A row that has its files. It has an error too if ComfyUI left out a part. */
export function doneBy(run: Run): Pick<Row, "state" | "run" | "error" | "cause"> {
  const error = shortfallsOf(run)[0]?.line;
  return { state: "done", run: run.id, error, cause: error && causeOf(error) };
}

export class Tally {
  /** Why no more rows should be sent. */
  halt?: string;
  private readonly counts: ReturnType<RowList["counts"]>;
  private readonly losses = new Map<number, number>();
  private streak = { cause: "", length: 0 };
  private readonly endings: number[] = [];
  private secondsEach?: number;
  private savedAt = 0;

  constructor(
    private readonly order: Order,
    private readonly list: RowList,
    private readonly context: Context,
  ) {
    this.counts = list.counts();
    this.secondsEach = order.checked.secondsEach;
  }

  ended(row: SentRow, run: Run | undefined): void {
    if (!run || run.state === "lost") this.lost(row, run?.id);
    else if (run.state === "cancelled" && (this.context.signal.aborted || row.isInherited))
      this.list.update(row, { state: "due" });
    else if (isUsable(run)) this.succeed(row, run);
    else this.fail(row, errorOf(run), run.id);
  }

  refused(row: Row, { message }: Refusal): void {
    this.fail(row, message.replace(/\s*\n\s*/g, " "));
  }

  tell(isAway: boolean): void {
    const { total, done, failed } = this.counts;
    const seconds = this.secondsEach && this.secondsEach * (total - done - failed);
    const time = isAway ? "waiting for ComfyUI" : seconds && `about ${formatSeconds(seconds)} left`;
    const message = [`${done} of ${total} done`, failed && `${failed} failed`, time].filter(Boolean).join(", ");
    this.context.progress({ message, fraction: (done + failed) / total });
  }

  private lost(row: SentRow, run?: string): void {
    const losses = (this.losses.get(row.position) ?? 0) + 1;
    this.losses.set(row.position, losses);
    // A paid job may have been charged for before it was lost.
    const isGivenUp = !row.isInherited && (this.order.isPaid || losses >= MOST_LOSSES);
    if (isGivenUp) this.fail(row, "lost when ComfyUI stopped", run);
    else this.list.update(row, { state: "due" });
  }

  private succeed(row: SentRow, run: Run): void {
    this.list.update(row, doneBy(run));
    this.counts.done++;
    this.streak.length = 0;
    this.keepPace();
  }

  private fail(row: Row, said: string, run?: string): void {
    // A refusal may repeat a value that it was given.
    const error = redact(said, this.context.settings);
    const cause = causeOf(error);
    this.list.update(row, { state: "failed", run, cause, error: clip(error, LONGEST_ERROR) });
    this.counts.failed++;
    this.streak = { cause, length: cause === this.streak.cause ? this.streak.length + 1 : 1 };
    if (this.streak.length >= FAILURES_IN_A_ROW) this.halt = `${FAILURES_IN_A_ROW} rows in a row failed the same way.`;
  }

  private keepPace(): void {
    const { endings } = this;
    const now = Date.now();
    if (endings.push(now) > PACE.overRows) endings.shift();
    if (endings.length < 2) return;
    this.secondsEach = (now - (endings[0] as number)) / (endings.length - 1) / 1000;
    if (now - this.savedAt < PACE.savedEveryMs) return;
    this.savedAt = now;
    changeBatch(this.order.id, { secondsEach: this.secondsEach }, this.context);
  }
}
