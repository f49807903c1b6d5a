// Which part of the server's log is one job's, and how far the running job has got.
import type { Job } from "./job.ts";

/** One write to the server's log: its time, on the server's clock and with no zone, and its text. */
export interface LogEntry {
  t: string;
  m: string;
}

export interface Steps {
  value: number;
  max: number;
  secondsLeft?: number;
}

export interface LogLine {
  text: string;
  /** The node that was running, where that is known. */
  node?: string;
}

const JOB_END = /Prompt executed in (?:([\d.]+) seconds)?/;
/** Every time zone differs from UTC by a multiple of this. */
const ZONE_STEP_MS = 15 * 60_000;
const LATEST_MS = 2000;

const timeOf = ({ t }: LogEntry): number => Date.parse(`${t.slice(0, 23)}Z`);

/**
 * The log names no job. But the server logs each job's length just after its end, whose time the job's history gives.
 * Undefined if that line is not there, so that no other job's lines are taken for this one's.
 */
export function linesOf({ endedAt, seconds }: Job, entries: LogEntry[]): LogLine[] | undefined {
  if (endedAt === undefined || seconds === undefined) return undefined;
  const ends = entries.flatMap((entry, index) => {
    const [isEnd, logged = seconds] = JOB_END.exec(entry.m) ?? [];
    const lateMs = (((timeOf(entry) - endedAt) % ZONE_STEP_MS) + ZONE_STEP_MS) % ZONE_STEP_MS;
    const fits = lateMs < LATEST_MS && Math.abs(Number(logged) - seconds) * 1000 < LATEST_MS;
    return isEnd ? [{ index, lateMs, fits }] : [];
  });
  const [own] = ends.filter(({ fits }) => fits).sort((a, b) => a.lateMs - b.lateMs || b.index - a.index);
  if (!own) return undefined;
  const startedAt = timeOf(entries[own.index] as LogEntry) - own.lateMs - Math.round(seconds * 1000);
  const since = entries.slice((ends[ends.indexOf(own) - 1]?.index ?? -1) + 1, own.index);
  return since.filter((entry) => timeOf(entry) >= startedAt).map(({ m }) => ({ text: m }));
}

/** The bar that a sampler prints at each step: ` 45%|████▌     | 9/20 [00:03<00:04,  2.61it/s]`. */
const BAR = /\| *(\d+)\/(\d+) \[[\d:]+<(?:([\d:]+)|\?)/;

/** How far the running job's sampler has got, if one is at work. Jobs run one at a time, so the last bar is its own. */
export function stepsIn(entries: LogEntry[]): Steps | undefined {
  const last = entries.findLast(({ m }) => BAR.test(m) || JOB_END.test(m));
  const [, value, max, left] = BAR.exec(last?.m ?? "") ?? [];
  if (value === max) return undefined;
  const secondsLeft = left?.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return { value: Number(value), max: Number(max), secondsLeft };
}
