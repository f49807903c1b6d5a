// Looking at results again, and closer.
import { messageOf, Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import { audioSeconds } from "../../../media/duration.ts";
import { kindOfName, type MediaKind } from "../../../media/kind.ts";
import { openPicture } from "../../../media/picture.ts";
import { type Preview, preview } from "../../../media/preview.ts";
import type { Cell } from "../../../media/sheet.ts";
import type { Context, Picture } from "../../../services/context.ts";
import type { Output, Run } from "../../../services/store/run.ts";
import { bytesOf } from "../collect.ts";
import { wholeId } from "../find.ts";
import { waitOptionsOf } from "../follow.ts";
import { listOutputs, pathOnServer } from "../past.ts";
import { cellPictureOf, PREVIEW_BYTES, sheetOf } from "../previews.ts";
import { runStatusOf } from "../status.ts";
import { isSweepId } from "../sweep/record.ts";
import { type Timing, timingOf } from "../timing.ts";
import { type Result, waitFor } from "../wait.ts";
import { framesOf } from "./frames.ts";
import { type RecentRun, recentRuns } from "./recent.ts";
import { subjectOf, type Target } from "./subject.ts";

const DEFAULT_FRAMES = 6;
/** Larger than a run's preview. Vision models scale anything beyond this down. */
const SHOWN_SIDE = 1568;
const SHEET_IMAGES = 36;

export interface ShowArguments extends Target {
  crop?: number[];
  frames?: number;
  grid?: boolean;
}

export interface Still {
  kind: "still";
  output: Output;
  image: Preview;
  crop?: { x: number; y: number; width: number; height: number };
  hasGrid?: boolean;
  isMiddleFrame?: boolean;
  /** Why an animation's other frames are not shown. */
  framesProblem?: string;
}

export type FileView =
  | Still
  | { kind: "frames"; output: Output; count: number; sheet: Picture }
  | { kind: "audio"; output: Output; seconds?: number; bytes: number }
  | { kind: "pictures"; outputs: Output[]; count: number; sheet: Picture };

export type Shown =
  | { kind: "recent"; runs: RecentRun[] }
  | { kind: "result"; result: Result }
  /** `others` are the run's files that are not shown. `flawed` is that run, if it did not go as asked. */
  | { kind: "file"; view: FileView; others: Output[]; timing?: Timing; flawed?: Run };

type Viewer = (output: Output, args: ShowArguments, context: Context) => Promise<FileView>;

async function contentOf(output: Output, context: Context): Promise<Uint8Array> {
  const bytes = await bytesOf(output, context);
  if (bytes) return bytes;
  throw new Refusal(
    "not_found",
    `${quote(pathOnServer(output), 255)} is not on the server, and no copy is saved here.`,
  );
}

async function showStill(output: Output, bytes: Uint8Array, { crop: region, grid }: ShowArguments): Promise<Still> {
  const [x = 0, y = 0, width = 0, height = 0] = region ?? [];
  const crop = region && { x, y, width, height };
  const image = await preview(bytes, { maxBytes: PREVIEW_BYTES, maxSide: SHOWN_SIDE, crop, grid });
  return { kind: "still", output, image, crop, hasGrid: grid };
}

const isClose = ({ crop, grid }: ShowArguments): boolean => Boolean(crop || grid);

const showFrames: Viewer = async (output, args, context) => {
  const { frames = isClose(args) ? 1 : DEFAULT_FRAMES } = args;
  if (isClose(args) && frames > 1) {
    throw new Refusal("invalid_argument", "A crop or grid is of the middle frame alone. Leave out frames.");
  }
  const cells = await framesOf(output, frames, context);
  const [only] = cells;
  if (only?.image && cells.length === 1) return { ...(await showStill(output, only.image, args)), isMiddleFrame: true };
  return { kind: "frames", output, count: cells.length, sheet: await sheetOf(cells) };
};

const showImage: Viewer = async (output, args, context) => {
  const bytes = await contentOf(output, context);
  const picture = await openPicture(bytes).catch(() => undefined);
  if (!picture?.animated || (isClose(args) && !args.frames)) return showStill(output, bytes, args);
  return showFrames(output, args, context).catch(async (error: unknown) => {
    if (!(error instanceof Refusal) || args.frames) throw error;
    return { ...(await showStill(output, bytes, args)), framesProblem: messageOf(error) };
  });
};

const showAudio: Viewer = async (output, _args, context) => {
  const bytes = await contentOf(output, context);
  return { kind: "audio", output, seconds: await audioSeconds(bytes), bytes: bytes.length };
};

/** In the order of what a run's viewer most likely means. */
const VIEWERS: [MediaKind, Viewer][] = [
  ["video", showFrames],
  ["image", showImage],
  ["audio", showAudio],
];

async function showPictures(outputs: Output[], context: Context): Promise<FileView> {
  const cells: Cell[] = [];
  for (const output of outputs.slice(0, SHEET_IMAGES)) {
    cells.push({ image: await cellPictureOf(output, context), label: [output.filename] });
  }
  return { kind: "pictures", outputs, count: cells.length, sheet: await sheetOf(cells) };
}

export async function showOutput(args: ShowArguments, context: Context): Promise<Shown> {
  const { prompt_id, filename, path, frames } = args;
  const isWhole = !filename && !path && !isClose(args) && !frames;
  if (isWhole && !prompt_id) return { kind: "recent", runs: await recentRuns(context) };
  const id = prompt_id && isWhole && (await wholeId(prompt_id, context));
  if (id && isSweepId(id)) return { kind: "result", result: await waitFor(id, waitOptionsOf({ timeout: 0 }), context) };

  const { run, chosen } = await subjectOf(id ? { prompt_id: id } : args, context);
  const timing = run && isWhole ? timingOf(run, context) : undefined;
  if (run && chosen.length === 0) {
    return { kind: "result", result: { kind: "run", run, timing, previews: { images: [], failures: [] } } };
  }
  const flawed = run && ["incomplete", "failed", "cancelled"].includes(runStatusOf(run)) ? run : undefined;
  const all = run && !filename && !path ? run.files : [];
  for (const [kind, viewer] of VIEWERS) {
    const [first, ...more] = chosen.filter((output) => kindOfName(output.filename) === kind);
    if (!first) continue;
    if (more.length > 0 && !isWhole)
      throw new Refusal("ambiguous", `Give a filename: ${listOutputs([first, ...more])}.`);
    const shown = kind === "image" ? [first, ...more] : [first];
    const view = await (shown.length > 1 ? showPictures(shown, context) : viewer(first, args, context));
    return { kind: "file", view, timing, flawed, others: all.filter((output) => !shown.includes(output)) };
  }
  throw new Refusal("unsupported", `${listOutputs(chosen)} cannot be shown: only images, video and audio can.`);
}
