// Waiting for all of a sweep's jobs, and showing them on one sheet.
import { dirname } from "node:path";
import { isFinished, type Job } from "../../comfy/job.ts";
import type { Context, Reply } from "../../context.ts";
import { messageOf } from "../../errors.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Cell } from "../../media/sheet.ts";
import { lines, quote } from "../../text.ts";
import { bytesOf, type Output, saveCopy, saveOutputs } from "../collect.ts";
import { deadlineIn, follow } from "../follow.ts";
import { Origins } from "../origin.ts";
import { copiesOf } from "../past.ts";
import { sheetOf } from "../previews.ts";
import {
  describeFailure,
  describeWait,
  imageRef,
  quoteServer,
  unfinished,
  type WaitOptions,
  whileSaving,
} from "../report.ts";
import { labelsOf } from "./labels.ts";
import { loadSweep, type Sweep } from "./record.ts";

/** For ComfyUI to take one frame out of each video, once the wait itself is over. */
const FRAME_SECONDS = 3;

interface Result {
  id: string;
  /** Unset for a job that the server does not know. */
  job?: Job;
  outputs: Output[];
}

/** The jobs once all have ended, or else what the first unfinished one is doing. */
async function followAll({ cells }: Sweep, deadline: number, context: Context): Promise<(Job | undefined)[] | string> {
  const jobs: (Job | undefined)[] = [];
  for (const [index, { prompt_id }] of cells.entries()) {
    const place = `run ${index + 1} of ${cells.length}`;
    const progress: Context["progress"] = ({ message, fraction = 0 }) =>
      context.progress({ message: `${place}: ${message}`, fraction: (index + fraction) / cells.length });
    const sighting = await follow(prompt_id, deadline, { ...context, progress });
    if ("lost" in sighting) jobs.push(undefined);
    else if ("job" in sighting && isFinished(sighting.job)) jobs.push(sighting.job);
    else return `is at ${place}, which ${describeWait(prompt_id, sighting, context)}`;
  }
  return jobs;
}

async function collect(
  { cells }: Sweep,
  jobs: (Job | undefined)[],
  context: Context,
  isNew?: boolean,
): Promise<Result[]> {
  const options = { isNew, origins: new Origins(context.comfy) };
  const results: Result[] = [];
  for (const [index, { prompt_id: id }] of cells.entries()) {
    const job = jobs[index];
    results.push({ id, job, outputs: await (job ? saveOutputs(job, context, options) : copiesOf(id, context)) });
  }
  return results;
}

/** A job that the server has forgotten since its files were saved did succeed. */
function statusOf({ job, outputs }: Result): string {
  return job?.state ?? (outputs.length ? "succeeded" : "dropped");
}

async function cellOf(result: Result, label: string[], deadline: number, context: Context): Promise<Cell> {
  const output = result.outputs.find(({ filename }) => ["image", "video"].includes(kindOfName(filename)));
  const status = statusOf(result);
  const read = async (file: Output): Promise<Uint8Array | undefined> =>
    kindOfName(file.filename) === "image"
      ? bytesOf(file, context)
      : (await (await import("../show/frames.ts")).framesOf(file, 1, context, deadline))[0]?.image;
  const image = output && (await read(output).catch(() => undefined));
  const note = status !== "succeeded" ? status : image ? undefined : "no picture";
  return { image, label: note ? [...label, `(${note})`] : label };
}

function describeResult(result: Result, label: string[], context: Context): string {
  const { id, job, outputs } = result;
  const status = statusOf(result);
  const [first] = outputs;
  const parts = [
    status !== "succeeded" && (job?.error ? `failed${describeFailure(job, context, 120)}` : status),
    first && quote(first.filename) + (outputs.length > 1 ? ` +${outputs.length - 1}` : ""),
    outputs.find((output) => output.problem)?.problem,
    job?.texts[0] && quoteServer(job.texts[0].text, 120, context),
  ];
  return [`${label.join(" ")}: ${id}`, ...parts].filter(Boolean).join(" ");
}

export async function awaitSweep(id: string, wait: WaitOptions, context: Context): Promise<Reply> {
  const sweep = await loadSweep(id, context);
  const jobs = await followAll(sweep, wait.deadline, context);
  if (typeof jobs === "string") return unfinished(id, "running", jobs);
  return whileSaving(id, wait, collect(sweep, jobs, context, wait.isNew), context, async (results) => {
    const labels = labelsOf(sweep.cells.map((cell) => cell.values));
    const deadline = Math.max(Math.min(wait.deadline, deadlineIn(60)), deadlineIn(FRAME_SECONDS));
    const isWanted = wait.maxImages > 0 || !context.settings.COMFYUI_DISABLE_WORKSPACE_SAVE;
    const cells = await Promise.all(
      (isWanted ? results : []).map((result, index) => cellOf(result, labels[index] ?? [], deadline, context)),
    );
    const sheet = cells.some((cell) => cell.image) ? await sheetOf(cells, sweep.columns).catch(messageOf) : undefined;
    const isSaved = typeof sheet === "object" && !context.settings.COMFYUI_DISABLE_WORKSPACE_SAVE;
    const { path } = isSaved ? await saveCopy(id, "sheet.jpg", context, async () => sheet.data) : {};
    const copy = results.flatMap((result) => result.outputs).find((output) => output.path)?.path;
    const done = results.filter((result) => statusOf(result) === "succeeded").length;
    return {
      text: lines(
        `${done} of ${results.length} runs done. prompt_id ${id}`,
        copy && `Saved in ${dirname(dirname(copy))}, a folder for each prompt_id${path ? `; ${id} has sheet.jpg` : ""}`,
        ...results.map((result, index) => describeResult(result, labels[index] ?? [], context)),
        typeof sheet === "string" && `No sheet: ${sheet}`,
      ),
      data: {
        prompt_id: id,
        status: done === results.length ? "succeeded" : "failed",
        sheet: path,
        runs: results.map((result, index) => ({
          ...sweep.cells[index],
          status: statusOf(result),
          image_refs: result.outputs.map(imageRef),
          texts: result.job?.texts,
        })),
      },
      images: typeof sheet === "object" && wait.maxImages > 0 ? [sheet] : [],
      isError: done < results.length,
    };
  });
}
