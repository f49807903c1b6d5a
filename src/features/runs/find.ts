// From an id, its first characters or `last` to the record of a run or a sweep.
import { readdir } from "node:fs/promises";
import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { listSome, quote } from "../../base/text.ts";
import { isFinished } from "../../services/comfy/job.ts";
import type { Context } from "../../services/context.ts";
import { isBatchId } from "../../services/store/batches.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Run } from "../../services/store/run.ts";
import { filesInFolder, foreignRun, outputFolders } from "./folders.ts";
import { outsideRun } from "./outside.ts";
import { isSweepId, SWEEP_FILES } from "./sweep/record.ts";
import { recordEnd } from "./watcher.ts";

const SHORTEST_PREFIX = 8;
const UUID_LENGTH = 36;
const LISTED_MATCHES = 11;
const LOOK_BACK = 64;

export const shortId = (id: string): string => id.slice(0, SHORTEST_PREFIX);

export const isLast = (given: string): boolean => given.toLowerCase() === "last";

/** Whose runs these are: one HTTP client's, or else this user's, from any process. */
export function callerOf({ session, settings }: Context): string {
  return sha256(session ?? settings.file).slice(0, 12);
}

/** The ids in our own records that `given` is or begins. */
export async function recordedIds(given: string, context: Context): Promise<string[]> {
  const ledger = new Ledger(context);
  const run = isLast(given) ? ledger.newestOf(callerOf(context)) : ledger.get(given);
  if (run) return [isLast(given) ? (run.groupId ?? run.id) : run.id];
  if (given.length < SHORTEST_PREFIX) return [];
  const prefixes = [given, `sweep-${given}`, `batch-${given}`];
  const filed = (await context.state.ids(SWEEP_FILES)).filter((id) => prefixes.some((start) => id.startsWith(start)));
  return [...new Set([...prefixes.flatMap((start) => ledger.idsStartingWith(start, LISTED_MATCHES)), ...filed])];
}

/** The key of the server that a recorded run or sweep was sent to. */
export function serverOfRun(id: string, context: Context): string | undefined {
  const ledger = new Ledger(context);
  return (ledger.get(id) ?? ledger.runsOf(id, 1)[0])?.server;
}

/** Jobs that were queued some other way: on the server, or saved in an output folder. */
async function unrecordedIds(prefix: string, context: Context): Promise<string[]> {
  const { jobs } = context.comfy;
  const folders = await Promise.all(outputFolders(context).map((folder) => readdir(folder).catch(() => [])));
  const saved = folders.flat().filter((id) => id.startsWith(prefix));
  if (saved.length > 0) return [...new Set(saved)];
  const known = [...(await jobs.queue()), ...(await jobs.recent(LOOK_BACK))];
  return [...new Set(known.map(({ id }) => id).filter((id) => id.startsWith(prefix)))];
}

/** An id that nothing is known of comes back as it was given. */
export async function wholeId(given: string, context: Context): Promise<string> {
  let ids = await recordedIds(given, context);
  if (ids.length === 0 && isLast(given)) {
    const whose = context.session ? "this client" : "this user";
    throw new Refusal("not_found", `No run has been made through comfy-easel by ${whose}. Give a prompt_id.`);
  }
  if (ids.length === 0 && given.length >= SHORTEST_PREFIX && given.length < UUID_LENGTH && !isSweepId(given)) {
    ids = await unrecordedIds(given, context);
  }
  if (ids.length <= 1 || ids.includes(given)) return ids.length === 1 ? (ids[0] as string) : given;
  throw new Refusal("ambiguous", `${quote(given)} begins several ids: ${listSome(ids)}. Give one whole.`);
}

/** A job that only the server or an output folder knows is entered in the ledger first. */
export async function findRun(id: string, context: Context): Promise<Run | undefined> {
  const ledger = new Ledger(context);
  const recorded = ledger.get(id) ?? (await outsideRun(id, context));
  if (recorded) return recorded;
  const job = await context.comfy.jobs.get(id);
  const saved = job ? [] : await filesInFolder({ id }, context);
  if (!job && saved.length === 0) return undefined;
  ledger.add({ ...(await foreignRun(id, context)), createdAt: job?.createdAt }, job);
  if (!job) ledger.end(id, "lost", {}, saved);
  else if (isFinished(job)) await recordEnd(id, job, context);
  // Its files are fetched only if someone waits for it.
  ledger.close(id);
  return ledger.get(id);
}

/** The one run that `given` names. */
export async function requireRun(given: string, context: Context): Promise<Run> {
  const id = await wholeId(given, context);
  if (isSweepId(id) || isBatchId(id)) {
    const which = isLast(given) ? `The newest run, ${id},` : id;
    throw new Refusal(
      "invalid_argument",
      `${which} is a ${isSweepId(id) ? "sweep" : "batch"}. Give the prompt_id of one of its runs.`,
    );
  }
  const run = await findRun(id, context);
  if (run) return run;
  throw new Refusal(
    "not_found",
    `ComfyUI does not know prompt_id ${quote(id)}, and none of its files is saved here. comfyui_show_output with no arguments lists recent runs.`,
  );
}
