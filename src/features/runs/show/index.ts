// Looking at results again, and closer.

import { messageOf, Refusal } from "../../../base/errors.ts";
import { formatBytes, lines, quote } from "../../../base/text.ts";
import { audioSeconds } from "../../../media/duration.ts";
import { kindOfName, type MediaKind } from "../../../media/kind.ts";
import { openPicture } from "../../../media/picture.ts";
import { preview } from "../../../media/preview.ts";
import type { Cell } from "../../../media/sheet.ts";
import type { Context, Reply } from "../../../services/context.ts";
import { bytesOf, type Output } from "../collect.ts";
import { chooseOutputs, listOutputs, outputsOfRun, pathOnServer } from "../past.ts";
import { cellPictureOf, PREVIEW_BYTES, sheetOf } from "../previews.ts";
import { waitOptionsOf } from "../report.ts";
import { isSweepId } from "../sweep/record.ts";
import { awaitSweep } from "../sweep/report.ts";
import { framesOf } from "./frames.ts";
import { recentRuns } from "./recent.ts";

const DEFAULT_FRAMES = 6;
/** Larger than a run's preview. Vision models scale anything beyond this down. */
const SHOWN_SIDE = 1568;
const SHEET_IMAGES = 36;

export interface ShowArguments {
  prompt_id?: string;
  filename?: string;
  crop?: number[];
  frames?: number;
}

type Viewer = (output: Output, args: ShowArguments, context: Context) => Promise<Reply>;

const nameOf = (output: Output): string => quote(pathOnServer(output), 255);

async function contentOf(output: Output, context: Context): Promise<Uint8Array> {
  const bytes = await bytesOf(output, context);
  if (!bytes) throw new Refusal("uncoded", `${nameOf(output)} is not on the server, and no copy is saved here.`);
  return bytes;
}

async function showStill(name: string, bytes: Uint8Array, region: number[] | undefined): Promise<Reply> {
  const [x = 0, y = 0, width = 0, height = 0] = region ?? [];
  const crop = region && { x, y, width, height };
  const image = await preview(bytes, { maxBytes: PREVIEW_BYTES, maxSide: SHOWN_SIDE, crop });
  const part = crop && `${Math.min(width, image.width - x)}x${Math.min(height, image.height - y)}`;
  const [whole, shown] = [image, image.shown].map((size) => `${size.width}x${size.height}`);
  const facts = [
    `${name} is ${whole}`,
    part && `the ${part} part from ${x},${y}`,
    shown === (part ?? whole) ? "shown at full size" : `shown at ${shown}, and a smaller crop shows more detail`,
    image.note,
  ];
  return {
    text: `${facts.filter(Boolean).join("; ")}.`,
    data: { width: image.width, height: image.height },
    images: [image],
  };
}

const showFrames: Viewer = async (output, { crop, frames = crop ? 1 : DEFAULT_FRAMES }, context) => {
  if (crop && frames > 1)
    throw new Refusal("uncoded", "A crop is of the middle frame alone. Leave out frames, or crop.");
  const cells = await framesOf(output, frames, context);
  const [only] = cells;
  if (only?.image && cells.length === 1) return showStill(`The middle frame of ${nameOf(output)}`, only.image, crop);
  return {
    text: `${cells.length} frames of ${nameOf(output)}, evenly spaced from the first to the last.`,
    data: { frames: cells.length },
    images: [await sheetOf(cells)],
  };
};

const showImage: Viewer = async (output, args, context) => {
  const bytes = await contentOf(output, context);
  const still = (): Promise<Reply> => showStill(nameOf(output), bytes, args.crop);
  const picture = await openPicture(bytes).catch(() => undefined);
  if (!picture?.animated || (args.crop && !args.frames)) return still();
  return showFrames(output, args, context).catch(async (error: unknown) => {
    if (!(error instanceof Refusal) || args.frames) throw error;
    const reply = await still();
    return { ...reply, text: lines(reply.text, `No other frames: ${messageOf(error)}`) };
  });
};

const showAudio: Viewer = async (output, _args, context) => {
  const bytes = await contentOf(output, context);
  const seconds = await audioSeconds(bytes);
  const length = seconds === undefined ? "of unknown length" : `${Number(seconds.toFixed(2))} s long`;
  return { text: `${nameOf(output)} is audio, ${length}, ${formatBytes(bytes.length)}.`, data: { seconds } };
};

/** In the order of what a run's viewer most likely means. */
const VIEWERS: [MediaKind, Viewer][] = [
  ["video", showFrames],
  ["image", showImage],
  ["audio", showAudio],
];

async function showBatch(outputs: Output[], context: Context): Promise<Reply> {
  const cells: Cell[] = [];
  for (const output of outputs.slice(0, SHEET_IMAGES)) {
    cells.push({ image: await cellPictureOf(output, context), label: [output.filename] });
  }
  return {
    text: `${cells.length} of ${outputs.length} pictures: ${listOutputs(outputs, SHEET_IMAGES)}. Pass filename to look closer at one.`,
    images: [await sheetOf(cells)],
  };
}

export async function showOutput(args: ShowArguments, context: Context): Promise<Reply> {
  const { prompt_id, filename, crop, frames } = args;
  const isWhole = !filename && !crop && !frames;
  if (!prompt_id && !filename) {
    if (isWhole) return recentRuns(context);
    throw new Refusal("uncoded", "Say what to show: give a prompt_id or a filename.");
  }
  if (prompt_id && isSweepId(prompt_id) && isWhole)
    return awaitSweep(prompt_id, waitOptionsOf({ timeout: 0 }), context);

  const all = prompt_id
    ? await outputsOfRun(prompt_id, context)
    : [{ filename: filename as string, subfolder: "", type: "output", node: "" }];
  const chosen = chooseOutputs(all, { filename });
  for (const [kind, view] of VIEWERS) {
    const [first, ...more] = chosen.filter((output) => kindOfName(output.filename) === kind);
    if (!first) continue;
    if (more.length > 0 && !isWhole) throw new Refusal("uncoded", `Give a filename: ${listOutputs([first, ...more])}.`);
    const shown = kind === "image" ? [first, ...more] : [first];
    const reply = await (shown.length > 1 ? showBatch(shown, context) : view(first, args, context));
    const others = filename ? [] : all.filter((output) => !shown.includes(output));
    return { ...reply, text: lines(reply.text, others.length && `Also, by filename: ${listOutputs(others)}`) };
  }
  throw new Refusal("uncoded", `${listOutputs(chosen)} cannot be shown: only images, video and audio can.`);
}
