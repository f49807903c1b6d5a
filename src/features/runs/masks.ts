// Draws the `mask` override as a file of the picture's size.
import { createHash } from "node:crypto";
import { Refusal } from "../../base/errors.ts";
import type { Size } from "../../base/runtime/image.ts";
import { release } from "../../base/runtime/memory.ts";
import { quote } from "../../base/text.ts";
import { isMirrored } from "../../media/exif.ts";
import { Mask } from "../../media/mask.ts";
import { openPicture, type Picture, type Rect, shrunk, undecodable } from "../../media/picture.ts";
import { toPng } from "../../media/pixels.ts";
import { type Preview, preview } from "../../media/preview.ts";
import { readMaskRequest } from "./mask-request.ts";
import type { Media } from "./upload.ts";

/** A mask that was painted on a smaller copy has sides that were rounded. */
const SHAPE_TOLERANCE = 0.02;
/** Small enough to go beside previews that fill the rest of a reply. */
const VIEW = { maxSide: 512, maxBytes: 24_000 };

export interface DrawnMask extends Size {
  file: Media;
  box: Rect;
  share: number;
  /** The mask over its picture. */
  view(): Promise<Preview>;
}

type Read = (name: string) => Promise<Uint8Array>;

const sizeText = ({ width, height }: Size): string => `${width}x${height}`;

async function decoded<T>(bytes: Uint8Array, use: (picture: Picture) => Promise<T>): Promise<T> {
  try {
    return await use(await openPicture(bytes));
  } catch (error) {
    throw error instanceof Refusal ? error : await undecodable(bytes);
  }
}

function addFile(mask: Mask, name: string, picture: Picture): Promise<void> {
  const stretch = picture.width / picture.height / (mask.width / mask.height);
  if (Math.abs(stretch - 1) <= SHAPE_TOLERANCE) return mask.addPicture(picture);
  throw new Refusal(
    "invalid_argument",
    `${quote(name, 200)} is ${sizeText(picture)} and the picture is ${sizeText(mask)}. Give a mask of the same shape.`,
  );
}

/** Without a picture, the mask's first file gives the size. */
export async function drawMask(given: unknown, picture: string | undefined, read: Read): Promise<DrawnMask> {
  const { parts, feather, invert } = readMaskRequest(given);
  const under = picture ?? parts.find((part) => typeof part === "string");
  if (!under) throw new Refusal("invalid_argument", "This workflow loads no picture to place shapes on. Give a file.");
  const bytes = await read(under);
  if (isMirrored(bytes)) {
    const fault = `${quote(under, 200)} is mirrored by its EXIF data, and ComfyUI may load it another way round than the mask.`;
    throw new Refusal("unsupported", `${fault} Save it again from an image editor.`);
  }
  const mask = await decoded(bytes, async (size) => new Mask(size));
  for (const part of parts) {
    if (typeof part === "string") await decoded(await read(part), (file) => addFile(mask, part, file));
    else if (!mask.addShape(part)) {
      const fault = `${quote(part, 100)} covers no pixel of the picture, which is ${sizeText(mask)}.`;
      throw new Refusal("invalid_argument", `${fault} Give pixels from its top left corner.`);
    }
  }
  if (invert) mask.invert();
  const extent = mask.extent();
  if (!extent) {
    const cause = invert ? "it covers everything before invert" : "nothing in it is white or transparent";
    throw new Refusal("invalid_argument", `The mask is empty, so nothing would change: ${cause}.`);
  }
  if (feather) mask.feather(feather, extent.box);
  const png = toPng(mask.levels, mask);
  // Named by its content, so that the server keeps one copy and never renames it.
  const name = `mask-${createHash("sha256").update(sizeText(mask)).update(mask.levels).digest("hex").slice(0, 12)}.png`;
  const file: Media = { name, kind: "image", content: new Blob([png]) };
  const small = mask.shrunkTo(shrunk(mask, VIEW.maxSide), extent.box);
  release(mask.levels);
  const view = async (): Promise<Preview> => preview(await read(under), { ...VIEW, mask: small });
  return { ...extent, width: mask.width, height: mask.height, file, view };
}
