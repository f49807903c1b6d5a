// Some node packs do a long job in parts, each queued by the one before under a new id. The parts are one run.
import type { Comfy } from "../../services/comfy/index.ts";
import type { Job } from "../../services/comfy/job.ts";

/** History comes with every job's whole workflow, so more of it is read only when the first part is not in less. */
const LOOK_BACK = [8, 128, 2048, 10_000];

/** The part that is queued or running, or else all the parts as one job. Most jobs are whole, and cost no request. */
export async function withLaterParts(first: Job, { jobs }: Comfy): Promise<Job> {
  const isSilent = first.files.length + first.texts.length === 0;
  if (first.state !== "succeeded" || !first.origin || !(first.goesOn || isSilent)) return first;
  const isPart = ({ origin }: Job): boolean => origin === first.origin;
  // Each part is queued while the one before it still runs, so the queue is never empty between two.
  const unfinished = (await jobs.queue()).find(isPart);
  if (unfinished) return unfinished;
  let parts: Job[] = [];
  for (const count of LOOK_BACK) {
    const recent = await jobs.recent(count);
    parts = recent.filter(isPart).reverse();
    if (parts[0]?.id === first.id || recent.length < count) break;
  }
  if (parts.length === 0) parts = [first];
  const last = parts.at(-1) as Job;
  return {
    ...first,
    // The next part was taken off the queue.
    state: last.state === "succeeded" && last.goesOn ? "cancelled" : last.state,
    error: last.error,
    files: parts.flatMap(({ files }) => files),
    texts: last.texts,
    cachedNodes: first.cachedNodes.filter((node) => parts.every((part) => part.cachedNodes.includes(node))),
    seconds: parts.reduce((sum, { seconds = 0 }) => sum + seconds, 0),
  };
}
