// Waiting for a job and saying how it went.
import { basename, dirname } from "node:path";
import { LIMITS } from "../../base/limits.ts";
import { redact } from "../../base/secrets.ts";
import { formatSeconds, lines, listSome, quote } from "../../base/text.ts";
import { kindOfName } from "../../media/kind.ts";
import { isFinished, type Job } from "../../services/comfy/job.ts";
import type { Context, Reply } from "../../services/context.ts";
import { copiesSettled, type Output, saveOutputs } from "./collect.ts";
import { deadlineIn, follow, progressOf, until } from "./follow.ts";
import { COPY_ONLY, copiesOf } from "./past.ts";
import { previewsOf } from "./previews.ts";

/** Downloads may run this far past the wait before the reply goes without them. */
const SAVE_GRACE_MS = 3000;
const LISTED_OUTPUTS = 20;

export interface WaitOptions {
  deadline: number;
  maxImages: number;
  /** This very call queued the job. */
  isNew?: boolean;
}

/** Call this first: the wait is counted from here, so that preparing a job does not lengthen the call. */
export function waitOptionsOf(args: { timeout?: number; max_images?: number }): WaitOptions {
  return { deadline: deadlineIn(args.timeout ?? LIMITS.waitSeconds), maxImages: args.max_images ?? 2 };
}

export async function awaitResult(id: string, wait: WaitOptions, context: Context): Promise<Reply> {
  const sighting = await follow(id, wait.deadline, context);
  if ("lost" in sighting) return forgotten(id, wait, context);
  if ("unreachable" in sighting) return unfinished(id, "unreachable", describeWait(id, sighting, context));
  const { job } = sighting;
  if (!isFinished(job)) return unfinished(id, job.state, describeWait(id, sighting, context));

  return whileSaving(id, wait, saveOutputs(job, context, wait), context, async (saved) => {
    const { images, notes } = await previewsOf(saved, wait.maxImages, context);
    return {
      text: [headline(job, context), ...describeOutputs(job, saved, context), ...notes].join("\n"),
      data: {
        prompt_id: id,
        status: job.state,
        seconds: job.seconds,
        error: job.error,
        image_refs: saved.map(imageRef),
        texts: job.texts,
      },
      images,
      isError: job.state !== "succeeded",
    };
  });
}

/** A restart empties ComfyUI's history, but not what was copied here. */
function forgotten(id: string, wait: WaitOptions, context: Context): Promise<Reply> {
  const copying = copiesSettled(id, context).then(() => copiesOf(id, context));
  return whileSaving(id, wait, copying, context, async (copies) => {
    const data = { prompt_id: id, status: "unknown", image_refs: copies.map(imageRef) };
    if (copies.length === 0) {
      const text = `ComfyUI does not know prompt_id ${id}. It was cancelled before it started, lost in a restart, or never sent.`;
      return { text, data, isError: true };
    }
    const { images, notes } = await previewsOf(copies, wait.maxImages, context);
    const head = `ComfyUI no longer knows prompt_id ${id}, but these of its files were copied here.`;
    return { text: lines(head, describeFiles(copies), ...notes), data, images };
  });
}

/** The reply that `describe` makes of the saved files, unless saving them takes longer than the caller can wait. */
export async function whileSaving<T>(
  id: string,
  { deadline }: WaitOptions,
  saving: Promise<T>,
  { oneShot }: Context,
  describe: (saved: T) => Promise<Reply>,
): Promise<Reply> {
  const saved = await until(oneShot ? Infinity : Math.max(deadline, performance.now()) + SAVE_GRACE_MS, saving);
  return saved ? describe(saved) : unfinished(id, "saving", "has ended, and its files are still being copied here.");
}

/** Reads on from the job's name. */
export function describeWait(id: string, sighting: { job: Job } | { unreachable: string }, { comfy }: Context): string {
  if ("unreachable" in sighting) return `cannot be seen. ${sighting.unreachable}`;
  return `is ${progressOf(comfy.tracker.of(id), sighting.job).message}.`;
}

export function unfinished(id: string, status: string, state: string): Reply {
  return {
    text: `prompt_id ${id} ${state} Call comfyui_wait_for_workflow for the result.`,
    data: { prompt_id: id, status },
  };
}

/** Secrets go before the text is cut, since half of one would no longer be recognised. */
export function quoteServer(text: string, max: number, { settings }: Context): string {
  return quote(redact(text, settings), max);
}

export function describeFailure({ error }: Job, context: Context, max = 600): string {
  const where = error?.node ? ` at node ${error.node} (${error.nodeType})` : "";
  return (
    where + (error ? `: ${quoteServer([error.type, error.message].filter(Boolean).join(": "), max, context)}` : "")
  );
}

function headline(job: Job, context: Context): string {
  const { id, state, seconds } = job;
  if (state === "succeeded")
    return `Done${seconds === undefined ? "" : ` in ${formatSeconds(seconds)}`}. prompt_id ${id}`;
  if (state === "cancelled") return `Cancelled. prompt_id ${id}`;
  return `Failed${describeFailure(job, context)}. comfyui_logs has the traceback. prompt_id ${id}`;
}

function describeFiles(outputs: Output[]): string {
  const path = outputs.find((output) => output.path)?.path;
  const rows = outputs.map((output) => `- ${describeOutput(output)}`);
  return lines(path && `Saved in ${dirname(path)}`, listSome(rows, LISTED_OUTPUTS, "\n"));
}

function describeOutputs(job: Job, outputs: Output[], context: Context): string[] {
  const texts = job.texts.map(({ node, text }) => `- text from node ${node}: ${quoteServer(text, 2000, context)}`);
  return [
    describeFiles(outputs),
    listSome(texts, 8, "\n"),
    job.cachedOutputs.length > 0 &&
      `Cached: nothing changed for node ${listSome(job.cachedOutputs)}, so ComfyUI gave an earlier run's result. Pass seed "random" for a new one.`,
    outputs.some(({ filename }) => ["video", "audio"].includes(kindOfName(filename))) &&
      "comfyui_show_output gives a video's frames or a sound's length.",
    job.state === "succeeded" && !outputs.length && !texts.length && "The workflow produced no files or text.",
  ].filter((line): line is string => Boolean(line));
}

function describeOutput({ filename, subfolder, type, path, problem }: Output): string {
  const details = [
    type !== "output" && type !== COPY_ONLY && `source_type ${type}`,
    subfolder && `subfolder ${quote(subfolder)}`,
    path && basename(path) !== filename && `saved as ${quote(basename(path))}`,
    problem,
  ].filter(Boolean);
  return quote(filename, 255) + (details.length ? ` (${details.join("; ")})` : "");
}

export function imageRef({ type, ...output }: Output): object {
  return { ...output, source_type: type };
}
