// Progress by the clock, so that a stall shows as one and not as the last good speed.

import { formatBytes, formatSeconds } from "../../../base/text.ts";
import type { Progress } from "../../../services/context.ts";

const TICK_MS = 250;
const WINDOW_TICKS = 20;

/** `speed` is in bytes a second, over the last few seconds. */
export function progressOf(name: string, done: number, total: number | undefined, speed: number): Progress {
  const amount = total ? `${formatBytes(done)} of ${formatBytes(total)}` : formatBytes(done);
  const left = total && speed > 0 ? `, ${formatSeconds(Math.max(0, total - done) / speed)} left` : "";
  const pace = speed > 0 ? `${formatBytes(speed)}/s${left}` : "stalled";
  return { message: `${name}: ${amount}, ${pace}`, fraction: total && Math.min(1, done / total) };
}

/** Reports until the returned function is called. */
export function startMeter(
  name: string,
  done: () => number,
  total: number | undefined,
  report: (progress: Progress) => void,
): () => void {
  const samples = [{ at: performance.now(), bytes: done() }];
  const timer = setInterval(() => {
    const now = { at: performance.now(), bytes: done() };
    if (samples.push(now) > WINDOW_TICKS) samples.shift();
    const [oldest = now] = samples;
    // A host takes a moment to begin, and that is no stall yet.
    if (now.bytes > oldest.bytes || samples.length === WINDOW_TICKS)
      report(progressOf(name, now.bytes, total, ((now.bytes - oldest.bytes) / (now.at - oldest.at)) * 1000));
  }, TICK_MS);
  return () => clearInterval(timer);
}
