import { Refusal } from "../base/errors.ts";
import type { Bitmap, Size } from "../base/runtime/image.ts";
import type { Mask } from "./mask.ts";
import { openPicture, type Picture, type Rect, shrunk, undecodable } from "./picture.ts";
import { reduced } from "./reduce.ts";

export interface PreviewOptions {
  /** Of `data`. Base64 adds a third. */
  maxBytes: number;
  maxSide?: number;
  /** In the original's pixels. */
  crop?: Rect;
  grid?: boolean;
  /** Where the picture is to be tinted. It is stretched over the whole preview. */
  mask?: Mask;
}

/** Its size is the original's. */
export interface Preview extends Size {
  data: Uint8Array;
  mimeType: string;
  /** The size of `data`. */
  shown: Size;
  note?: string;
}

const DEFAULT_SIDE = 1024;
/** A smaller crop is enlarged towards this, since vision models see little in a few pixels. */
const ENLARGED_SIDE = 768;
const QUALITY = 85;
const SQUEEZED_QUALITY = 65;

/** As a JPEG, which every client shows. Gives up quality first and then size, until it fits. */
export async function encodeWithin(bitmap: Bitmap, size: Size, maxBytes: number): Promise<Preview> {
  let shown = size;
  let data = await bitmap.jpeg(shown, QUALITY);
  for (let expected = data.length * 0.6; data.length > maxBytes; expected = data.length * 1.1) {
    const side = Math.max(shown.width, shown.height);
    if (side === 1) throw new Refusal("limit_exceeded", "There is no room for a preview in this reply.");
    shown = shrunk(size, Math.floor(side * Math.sqrt(Math.min(1, maxBytes / expected))));
    data = await bitmap.jpeg(shown, SQUEEZED_QUALITY);
  }
  return { data, mimeType: "image/jpeg", width: bitmap.width, height: bitmap.height, shown };
}

/** A crop that overhangs the right or bottom edge is cut to the picture. */
function cropWithin({ x, y, width, height }: Rect, picture: Size): Rect {
  const part = { x, y, width: Math.min(width, picture.width - x), height: Math.min(height, picture.height - y) };
  if (x >= 0 && y >= 0 && part.width >= 1 && part.height >= 1) return part;
  throw new Refusal(
    "invalid_argument",
    `The crop holds none of the image, which is ${picture.width}x${picture.height}.`,
  );
}

/** By a whole factor, so that each pixel stays a sharp square. */
function enlarged({ width, height }: Size): Size {
  const factor = Math.max(1, Math.floor(ENLARGED_SIDE / Math.max(width, height)));
  return { width: width * factor, height: height * factor };
}

async function drawn(
  picture: Picture,
  size: Size,
  part: Rect | undefined,
  { grid, mask }: PreviewOptions,
): Promise<Bitmap> {
  const [{ Drawing }, { drawGrid, drawMask }] = await Promise.all([import("./draw.ts"), import("./overlays.ts")]);
  const drawing = new Drawing();
  await drawing.picture(picture, { x: 0, y: 0, ...size }, part);
  if (mask) await drawMask(drawing, mask, size);
  if (grid) drawGrid(drawing, part ?? { ...picture, x: 0, y: 0 }, size);
  return drawing.render(size);
}

export async function preview(bytes: Uint8Array, options: PreviewOptions): Promise<Preview> {
  try {
    const picture = await openPicture(bytes);
    const { width, height, alpha, animated } = picture;
    const part = options.crop && cropWithin(options.crop, picture);
    const size = shrunk(part ? enlarged(part) : picture, options.maxSide ?? DEFAULT_SIDE);
    const isPlain = !(alpha || part || options.grid || options.mask);
    const { bitmap } = isPlain
      ? await reduced(picture, Math.max(size.width / width, size.height / height))
      : { bitmap: await drawn(picture, size, part, options) };
    const note = [animated && "first frame", alpha && "any transparency shown as checks"].filter(Boolean).join("; ");
    return { ...(await encodeWithin(bitmap, size, options.maxBytes)), width, height, ...(note && { note }) };
  } catch (error) {
    throw error instanceof Refusal ? error : await undecodable(bytes);
  }
}
