// All of a sweep's results on one labelled sheet.

import { join } from "node:path";
import { messageOf } from "../../../base/errors.ts";
import { kindOfName } from "../../../media/kind.ts";
import type { Cell } from "../../../media/sheet.ts";
import type { Context, Picture } from "../../../services/context.ts";
import type { Run, RunState } from "../../../services/store/run.ts";
import { saveAtFirst, unsavedFiles } from "../collect.ts";
import { mayBeHarmless, shortfallsOf } from "../findings.ts";
import { foldersOf } from "../folders.ts";
import { deadlineIn, type WaitOptions } from "../follow.ts";
import { cellPictureOf, sheetOf } from "../previews.ts";
import { labelsOf } from "./labels.ts";
import type { Sweep } from "./record.ts";

/** For ComfyUI to take one frame out of each video: what is left of the wait, within these bounds. */
const FRAME_SECONDS = { least: 3, most: 20 };

export interface Sheet {
  picture?: Picture;
  path?: string;
  problem?: string;
}

export type CellStatus = RunState | "unsaved" | "incomplete" | "empty" | "dropped" | "unknown";

/** Files alone do not show that a job succeeded: it may have saved a draft and then failed. */
export function cellStatusOf(run: Run): CellStatus {
  if (run.state === "lost") return run.files.length > 0 ? "unknown" : "dropped";
  if (run.state !== "succeeded") return run.state;
  if (unsavedFiles(run).length > 0) return "unsaved";
  if (run.files.length === 0 && !run.outcome.texts?.length) return "empty";
  return shortfallsOf(run).length > 0 ? "incomplete" : "succeeded";
}

/** Many LoRAs that work have a few keys that a model lacks, which should not stop a whole batch. */
export function isUsable(run: Run): boolean {
  const status = cellStatusOf(run);
  return status === "succeeded" || (status === "incomplete" && shortfallsOf(run).every(mayBeHarmless));
}

async function pictureOf({ files }: Run, deadline: number, context: Context): Promise<Uint8Array | undefined> {
  const output = files.find(({ filename }) => ["image", "video"].includes(kindOfName(filename)));
  if (output && kindOfName(output.filename) === "image") return cellPictureOf(output, context);
  if (!output || performance.now() > deadline) return undefined;
  return (await (await import("../show/frames.ts")).framesOf(output, 1, context, deadline))[0]?.image;
}

export async function cellsOf(runs: Run[], labels: string[][], wait: WaitOptions, context: Context): Promise<Cell[]> {
  const deadline = Math.max(Math.min(wait.deadline, deadlineIn(FRAME_SECONDS.most)), deadlineIn(FRAME_SECONDS.least));
  const cells: Cell[] = [];
  for (const [index, run] of runs.entries()) {
    const image = await pictureOf(run, deadline, context).catch(() => undefined);
    const status = cellStatusOf(run);
    const notes = status !== "succeeded" ? [`(${status})`] : image ? [] : ["(no picture)"];
    cells.push({ image, label: [...(labels[index] ?? []), ...notes] });
  }
  return cells;
}

/** A sheet that cannot be drawn or saved fails nothing. */
export async function drawSheet({ id, columns, runs }: Sweep, wait: WaitOptions, context: Context): Promise<Sheet> {
  const folder = runs[0]?.folder;
  const labels = labelsOf(runs.map(({ request }) => request.varied ?? {}));
  const cells = folder || wait.maxImages > 0 ? await cellsOf(runs, labels, wait, context) : [];
  if (!cells.some((cell) => cell.image)) return {};
  try {
    const picture = await sheetOf(cells, columns);
    const paths = foldersOf({ id, folder }, context).map((each) => join(each, "sheet.jpg"));
    const { path, problem } = folder ? await saveAtFirst(paths, async () => picture.data) : {};
    return { picture: wait.maxImages > 0 ? picture : undefined, path, problem: problem?.detail };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
