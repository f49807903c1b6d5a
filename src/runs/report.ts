// Waiting for a job and saying how it went.
import { basename, dirname } from "node:path";
import { isFinished, type Job } from "../comfy/job.ts";
import type { Context, Reply } from "../context.ts";
import { LIMITS } from "../limits.ts";
import { formatSeconds, listSome, quote } from "../text.ts";
import { type Output, saveOutputs } from "./collect.ts";
import { deadlineIn, follow, progressOf, until } from "./follow.ts";
import { previewsOf } from "./previews.ts";

/** Downloads may run this far past the wait before the reply goes without them. */
const SAVE_GRACE_MS = 3000;
const LISTED_OUTPUTS = 20;

export interface WaitOptions {
  deadline: number;
  maxImages: number;
}

/** Call this first: the wait is counted from here, so that preparing a job does not lengthen the call. */
export function waitOptionsOf(args: { timeout?: number; max_images?: number }): WaitOptions {
  return { deadline: deadlineIn(args.timeout ?? LIMITS.waitSeconds), maxImages: args.max_images ?? 2 };
}

export async function awaitResult(id: string, { deadline, maxImages }: WaitOptions, context: Context): Promise<Reply> {
  const sighting = await follow(id, deadline, context);
  if ("lost" in sighting) {
    const text = `ComfyUI does not know prompt_id ${id}. It was cancelled before it started, lost in a restart, or never sent.`;
    return { text, data: { prompt_id: id, status: "unknown" }, isError: true };
  }
  if ("unreachable" in sighting) return unfinished(id, "unreachable", `cannot be seen. ${sighting.unreachable}`);
  const { job } = sighting;
  if (!isFinished(job))
    return unfinished(id, job.state, `is ${progressOf(context.comfy.tracker.of(id), job).message}.`);

  const saved = await until(context.oneShot ? Infinity : deadline + SAVE_GRACE_MS, saveOutputs(job, context));
  if (!saved) return unfinished(id, "saving", "has ended, and its files are still being copied here.");
  const { images, notes } = await previewsOf(saved, maxImages, context);
  return {
    text: [headline(job), ...describeOutputs(job, saved), ...notes].join("\n"),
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
}

export function unfinished(id: string, status: string, state: string): Reply {
  return {
    text: `prompt_id ${id} ${state} Call comfyui_wait_for_workflow for the result.`,
    data: { prompt_id: id, status },
  };
}

function headline({ id, state, seconds, error }: Job): string {
  if (state === "succeeded")
    return `Done${seconds === undefined ? "" : ` in ${formatSeconds(seconds)}`}. prompt_id ${id}`;
  if (state === "cancelled") return `Cancelled. prompt_id ${id}`;
  const where = error?.node ? ` at node ${error.node} (${error.nodeType})` : "";
  const why = error ? `: ${quote([error.type, error.message].filter(Boolean).join(": "), 600)}` : "";
  return `Failed${where}${why}. comfyui_logs has the traceback. prompt_id ${id}`;
}

function describeOutputs(job: Job, outputs: Output[]): string[] {
  const lines = outputs.map((output) => `- ${describeOutput(output)}`);
  const folder = outputs.find((output) => output.path)?.path;
  const texts = job.texts.map(({ node, text }) => `- text from node ${node}: ${quote(text, 2000)}`);
  return [
    folder && `Saved in ${dirname(folder)}`,
    listSome(lines, LISTED_OUTPUTS, "\n"),
    listSome(texts, 8, "\n"),
    job.cachedOutputs.length > 0 &&
      `Cached: nothing changed for node ${listSome(job.cachedOutputs)}, so ComfyUI gave an earlier run's result. Pass seed "random" for a new one.`,
    job.state === "succeeded" && !outputs.length && !texts.length && "The workflow produced no files or text.",
  ].filter((line): line is string => Boolean(line));
}

function describeOutput({ filename, subfolder, type, path, problem }: Output): string {
  const details = [
    type !== "output" && `source_type ${type}`,
    subfolder && `subfolder ${quote(subfolder)}`,
    path && basename(path) !== filename && `saved as ${quote(basename(path))}`,
    problem,
  ].filter(Boolean);
  return quote(filename, 255) + (details.length ? ` (${details.join("; ")})` : "");
}

function imageRef({ type, ...output }: Output): object {
  return { ...output, source_type: type };
}
