// Cuts a picture down to the part and the detail that will be shown, without holding all of it.
import { openBitmap } from "../base/runtime/image.ts";
import { type Picture, type Rect, shrunk } from "./picture.ts";
import { isStreamable, readRows, streamablePng, toPng } from "./pixels.ts";

/** Up to this, the runtime's own decoder is the quicker way to a whole picture, and its memory does not matter. */
const MOST_WHOLE_PIXELS = 25e6;

/** Averages each block of `factor` by `factor` pixels. */
async function averaged(png: Uint8Array, part: Rect, factor: number): Promise<Uint8Array> {
  const size = { width: Math.ceil(part.width / factor), height: Math.ceil(part.height / factor) };
  const pixels = new Uint8Array(size.width * size.height * 4);
  const sums = new Uint32Array(size.width * 4);
  await readRows(png, part, (rgba, y) => {
    for (let to = 0; to < sums.length; to++) {
      const start = (to & ~3) * factor + (to & 3);
      const end = Math.min(rgba.length, start + 4 * factor);
      let sum = sums[to] as number;
      for (let at = start; at < end; at += 4) sum += rgba[at] as number;
      sums[to] = sum;
    }
    const rows = (y % factor) + 1;
    if (rows < factor && y < part.height - 1) return;
    const offset = Math.floor(y / factor) * sums.length;
    for (let to = 0; to < sums.length; to++) {
      const columns = Math.min(factor, part.width - (to >> 2) * factor);
      pixels[offset + to] = Math.round((sums[to] as number) / (rows * columns));
    }
    sums.fill(0);
  });
  return toPng(pixels, size, 0);
}

/** The same picture, whose bitmap may cover only `part`, with enough detail to draw it at `scale`. */
export async function reduced(picture: Picture, scale: number, part?: Rect): Promise<Picture> {
  const { width, height, bitmap, frame } = picture;
  const streams = isStreamable(picture.bytes);
  const size = streams ? bitmap : shrunk(bitmap, scale * Math.max(width, height));
  const isWorthIt = part || size.width * size.height > MOST_WHOLE_PIXELS;
  if (!isWorthIt || frame.width !== width || frame.height !== height) return picture;

  const [across, down] = [size.width / width, size.height / height];
  const wanted = part ?? frame;
  const [x, y] = [Math.floor(wanted.x * across), Math.floor(wanted.y * down)];
  const cut = {
    x,
    y,
    width: Math.min(size.width, Math.ceil((wanted.x + wanted.width) * across)) - x,
    height: Math.min(size.height, Math.ceil((wanted.y + wanted.height) * down)) - y,
  };
  const bytes = await averaged(await streamablePng(picture, size), cut, Math.max(1, Math.round(across / scale - 0.4)));
  const covered = { x: x / across, y: y / down, width: cut.width / across, height: cut.height / down };
  return { ...picture, bytes, bitmap: await openBitmap(bytes), frame: covered };
}
