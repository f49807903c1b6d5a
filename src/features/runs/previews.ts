import { messageOf } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { quote } from "../../base/text.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Preview } from "../../media/preview.ts";
import type { Cell } from "../../media/sheet.ts";
import type { Context, Picture } from "../../services/context.ts";
import { bytesOf, type Output } from "./collect.ts";

const ROOM_FOR_TEXT = 50_000;
const LARGEST_CELL_BYTES = 3_000_000;
/** For all of a reply's pictures together, before base64 adds a third. */
export const PREVIEW_BYTES = ((LIMITS.replyBytes - ROOM_FOR_TEXT) * 3) / 4;

/** The first `count` pictures, small enough together for one reply. One that cannot be shown fails nothing. */
export async function previewsOf(
  outputs: Output[],
  count: number,
  context: Context,
): Promise<{ images: Picture[]; notes: string[] }> {
  const pictures = outputs.filter((output) => kindOfName(output.filename) === "image").slice(0, count);
  const maxBytes = Math.floor(PREVIEW_BYTES / pictures.length);
  const images: Preview[] = [];
  const notes: string[] = [];
  for (const output of pictures) {
    try {
      const [bytes, { preview }] = await Promise.all([bytesOf(output, context), import("../../media/preview.ts")]);
      if (bytes) images.push(await preview(bytes, { maxBytes }));
    } catch (error) {
      notes.push(`No preview of ${quote(output.filename, 255)}: ${messageOf(error)}`);
    }
  }
  // A preview is scaled, and a crop is asked for in the original's pixels.
  const sizes = new Set(images.map(({ width, height }) => `${width}x${height}`));
  return { images, notes: sizes.size ? [`Pixels: ${[...sizes].join(", ")}`, ...notes] : notes };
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
