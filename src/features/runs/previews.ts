import { messageOf } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Preview } from "../../media/preview.ts";
import type { Cell } from "../../media/sheet.ts";
import type { Context, Picture } from "../../services/context.ts";
import type { Output } from "../../services/store/run.ts";
import { bytesOf } from "./collect.ts";

const ROOM_FOR_TEXT = 50_000;
const LARGEST_CELL_BYTES = 3_000_000;
/** For all of a reply's pictures together, before base64 adds a third. */
export const PREVIEW_BYTES = ((LIMITS.replyBytes - ROOM_FOR_TEXT) * 3) / 4;

export interface Previews {
  images: Preview[];
  failures: { filename: string; reason: string }[];
}

/** The first `count` pictures, small enough together for one reply. One that cannot be shown fails nothing. */
export async function previewsOf(outputs: Output[], count: number, context: Context): Promise<Previews> {
  const pictures = outputs.filter((output) => kindOfName(output.filename) === "image").slice(0, count);
  const maxBytes = Math.floor(PREVIEW_BYTES / pictures.length);
  const images: Preview[] = [];
  const failures: Previews["failures"] = [];
  for (const output of pictures) {
    try {
      const [bytes, { preview }] = await Promise.all([bytesOf(output, context), import("../../media/preview.ts")]);
      if (bytes) images.push(await preview(bytes, { maxBytes }));
    } catch (error) {
      failures.push({ filename: output.filename, reason: messageOf(error) });
    }
  }
  return { images, failures };
}

/** A sheet holds all its pictures at once, so a large one is scaled down as it is read. */
export async function cellPictureOf(output: Output, context: Context): Promise<Uint8Array | undefined> {
  const bytes = await bytesOf(output, context);
  if (!bytes || bytes.length <= LARGEST_CELL_BYTES) return bytes;
  const { preview } = await import("../../media/preview.ts");
  return (await preview(bytes, { maxBytes: LARGEST_CELL_BYTES }).catch(() => undefined))?.data;
}

export async function sheetOf(cells: Cell[], columns?: number): Promise<Picture> {
  const { contactSheet } = await import("../../media/sheet.ts");
  return contactSheet(cells, { maxBytes: PREVIEW_BYTES, columns });
}
