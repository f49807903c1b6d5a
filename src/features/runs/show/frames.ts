// Frames of a video or an animation. ComfyUI can decode whatever it wrote, so its own nodes take them out.
import { stat } from "node:fs/promises";
import { Refusal } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { quote } from "../../../base/text.ts";
import { kindOfName } from "../../../media/kind.ts";
import type { Cell } from "../../../media/sheet.ts";
import { isFinished, type Job } from "../../../services/comfy/job.ts";
import { submit } from "../../../services/comfy/submit.ts";
import type { Context } from "../../../services/context.ts";
import type { Output } from "../../../services/store/run.ts";
import type { Prompt, PromptNode } from "../../../workflow/prompt.ts";
import { bytesOf, originalOf } from "../collect.ts";
import { deadlineIn, followJob } from "../follow.ts";
import { pathOnServer } from "../past.ts";
import { mediaInOutput, upload } from "../upload.ts";

const node = (class_type: string, inputs: Record<string, unknown>): PromptNode => ({ class_type, inputs });

/** Runs a small job of our own, and leaves no trace of it in the queue or the history. */
async function runOwnJob(prompt: Prompt, deadline: number, context: Context): Promise<Job> {
  const { comfy } = context;
  const { id } = await submit(comfy, { prompt });
  const job = await followJob(id, deadline, context).catch(async (error: unknown) => {
    await comfy.jobs.cancel([id]);
    throw error;
  });
  if (!job || !isFinished(job)) {
    // One that has started is left to finish, so that the next call finds its result cached.
    if (job?.state === "pending") await comfy.jobs.cancel([id]);
    throw new Refusal(
      "busy",
      "ComfyUI takes the frames out, and it is busy. Try again when comfyui_status shows it idle.",
    );
  }
  await comfy.deleteFromHistory([id]).catch(() => {});
  if (job.state === "succeeded") return job;
  throw new Refusal("failed", `ComfyUI could not read the frames: ${quote(job.error?.message ?? job.state, 300)}.`);
}

/** The name by which a loader finds this output. The copy is sent back if the server's file is gone or differs. */
async function loaderName(output: Output, context: Context): Promise<string> {
  const original = await originalOf(output, context);
  await original?.body?.cancel();
  const isSame = !output.path || (await stat(output.path)).size === Number(original?.headers.get("content-length"));
  if (original && isSame) return `${pathOnServer(output)} [${output.type}]`;
  return `${await upload(await mediaInOutput(output, context), context, "temp")} [temp]`;
}

/** Evenly spaced from the first to the last; a single one is the middle. */
function spread(count: number): number[] {
  return Array.from({ length: count }, (_, index) => (count === 1 ? 0.5 : index / (count - 1)));
}

async function cellsOf(files: Output[], labels: string[], context: Context): Promise<Cell[]> {
  return Promise.all(
    files.map(async (file, index) => ({ image: await bytesOf(file, context), label: [labels[index] ?? ""] })),
  );
}

/**
 * Keeps only the frames that are wanted, so a long video costs the server no memory. Undefined where it cannot:
 * ComfyUI takes a file that does not state its frame count, such as a WebM, to have one frame.
 */
async function sampled(
  load: PromptNode,
  count: number,
  deadline: number,
  context: Context,
): Promise<Cell[] | undefined> {
  if (!(await context.comfy.catalogue.of(["VideoFrameSample"])).has("VideoFrameSample")) return undefined;
  // A single frame is the middle one of three, so that a miscount shows.
  const num_frames = count === 1 ? 3 : count;
  const prompt = {
    load,
    sample: node("VideoFrameSample", { video: ["load", 0], num_frames, strategy: "uniform", seed: 0 }),
    frames: node("GetVideoComponents", { video: ["sample", 0] }),
    show: node("PreviewImage", { images: ["frames", 0] }),
  };
  const { files } = await runOwnJob(prompt, deadline, context);
  if (files.length < 2) return undefined;
  const wanted = count === 1 ? files.slice(1, 2) : files;
  const labels = spread(wanted.length).map((place) => `at ${Math.round(place * 100)}%`);
  return cellsOf(wanted, labels, context);
}

/** Decodes everything: one job counts the frames of `decode.frames`, a second picks from them. */
async function picked(decode: Prompt, count: number, deadline: number, context: Context): Promise<Cell[]> {
  const counting = {
    ...decode,
    size: node("GetImageSize", { image: ["frames", 0] }),
    total: node("PreviewAny", { source: ["size", 2] }),
  };
  const total = Number((await runOwnJob(counting, deadline, context)).texts[0]?.text);
  const indexes = spread(Math.min(count, total)).map((place) => Math.round(place * (total - 1)));
  const picking = { ...decode };
  for (const index of indexes) {
    picking[`pick${index}`] = node("ImageFromBatch", { image: ["frames", 0], batch_index: index, length: 1 });
    picking[index] = node("PreviewImage", { images: [`pick${index}`, 0] });
  }
  const files = (await runOwnJob(picking, deadline, context)).files.sort((a, b) => Number(a.node) - Number(b.node));
  const labels = files.map((file) => `frame ${Number(file.node) + 1} of ${total}`);
  return cellsOf(files, labels, context);
}

export async function framesOf(
  output: Output,
  count: number,
  context: Context,
  deadline = deadlineIn(LIMITS.waitSeconds - 5),
): Promise<Cell[]> {
  const name = await loaderName(output, context);
  if (kindOfName(output.filename) === "image") {
    return picked({ frames: node("LoadImage", { image: name }) }, count, deadline, context);
  }
  const load = node("LoadVideo", { file: name });
  const decode = { load, frames: node("GetVideoComponents", { video: ["load", 0] }) };
  return (await sampled(load, count, deadline, context)) ?? picked(decode, count, deadline, context);
}
