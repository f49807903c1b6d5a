// All of a sweep's results on one labelled sheet.

import { join } from "node:path";
import { messageOf } from "../../../base/errors.ts";
import { kindOfName } from "../../../media/kind.ts";
import type { Cell } from "../../../media/sheet.ts";
import type { Context, Picture } from "../../../services/context.ts";
import type { Run } from "../../../services/store/run.ts";
import { saveAtFirst } from "../collect.ts";
import { foldersOf } from "../folders.ts";
import { deadlineIn, type WaitOptions } from "../follow.ts";
import { cellPictureOf, sheetOf } from "../previews.ts";
import { runStatusOf } from "../status.ts";
import { labelsOf } from "./labels.ts";
import type { Sweep } from "./record.ts";

/** For ComfyUI to take one frame out of each video: what is left of the wait, within these bounds. */
const FRAME_SECONDS = { least: 3, most: 20 };

export interface Sheet {
  picture?: Picture;
  path?: string;
  problem?: string;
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
    const status = runStatusOf(run);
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
