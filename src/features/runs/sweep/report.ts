// Waiting for all of a sweep's jobs, and showing them on one sheet.
import { dirname } from "node:path";
import { messageOf } from "../../../base/errors.ts";
import { lines, quote } from "../../../base/text.ts";
import { kindOfName } from "../../../media/kind.ts";
import type { Cell } from "../../../media/sheet.ts";
import { isFinished, type Job } from "../../../services/comfy/job.ts";
import type { Context, Picture, Reply } from "../../../services/context.ts";
import { type Output, saveCopy, saveOutputs } from "../collect.ts";
import { deadlineIn, follow } from "../follow.ts";
import { Origins } from "../origin.ts";
import { copiesOf } from "../past.ts";
import { cellPictureOf, sheetOf } from "../previews.ts";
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

/** For ComfyUI to take one frame out of each video: what is left of the wait, within these bounds. */
const FRAME_SECONDS = { least: 3, most: 20 };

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

async function pictureOf({ outputs }: Result, deadline: number, context: Context): Promise<Uint8Array | undefined> {
  const output = outputs.find(({ filename }) => ["image", "video"].includes(kindOfName(filename)));
  if (output && kindOfName(output.filename) === "image") return cellPictureOf(output, context);
  if (!output || performance.now() > deadline) return undefined;
  return (await (await import("../show/frames.ts")).framesOf(output, 1, context, deadline))[0]?.image;
}

async function cellsOf(results: Result[], labels: string[][], wait: WaitOptions, context: Context): Promise<Cell[]> {
  const deadline = Math.max(Math.min(wait.deadline, deadlineIn(FRAME_SECONDS.most)), deadlineIn(FRAME_SECONDS.least));
  const cells: Cell[] = [];
  for (const [index, result] of results.entries()) {
    const image = await pictureOf(result, deadline, context).catch(() => undefined);
    const status = statusOf(result);
    const notes = status !== "succeeded" ? [`(${status})`] : image ? [] : ["(no picture)"];
    cells.push({ image, label: [...(labels[index] ?? []), ...notes] });
  }
  return cells;
}

/** A sheet that cannot be drawn or saved fails nothing. */
async function drawSheet(
  { id, columns }: Sweep,
  results: Result[],
  labels: string[][],
  wait: WaitOptions,
  context: Context,
): Promise<{ sheet?: Picture; path?: string; problem?: string }> {
  const isSaved = !context.settings.COMFYUI_DISABLE_WORKSPACE_SAVE;
  const cells = isSaved || wait.maxImages > 0 ? await cellsOf(results, labels, wait, context) : [];
  if (!cells.some((cell) => cell.image)) return {};
  try {
    const sheet = await sheetOf(cells, columns);
    return { sheet, ...(isSaved && (await saveCopy(id, "sheet.jpg", context, async () => sheet.data))) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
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
    const { sheet, path, problem } = await drawSheet(sweep, results, labels, wait, context);
    const copy = results.flatMap((result) => result.outputs).find((output) => output.path)?.path;
    const done = results.filter((result) => statusOf(result) === "succeeded").length;
    return {
      text: lines(
        `${done} of ${results.length} runs done. prompt_id ${id}`,
        copy && `Saved in ${dirname(dirname(copy))}, a folder for each prompt_id${path ? `; ${id} has sheet.jpg` : ""}`,
        ...results.map((result, index) => describeResult(result, labels[index] ?? [], context)),
        problem && `The sheet: ${problem}`,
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
      images: sheet && wait.maxImages > 0 ? [sheet] : [],
      isError: done < results.length,
    };
  });
}
