// Turns a PNG or a WebP as its EXIF data says, which ComfyUI does. The runtimes can be relied on only to turn a JPEG.
import { openBitmap } from "../base/runtime/image.ts";
import { withoutOrientation } from "./exif.ts";
import { readRows, streamablePng, toPng } from "./pixels.ts";

export async function uprightPng(file: Uint8Array, orientation: number): Promise<Uint8Array> {
  const bytes = file[0] === 0x89 ? file : withoutOrientation(file);
  const bitmap = await openBitmap(bytes);
  const { width, height } = bitmap;
  const [flipsX, flipsY, swaps] = [
    [2, 3, 7, 8].includes(orientation),
    [3, 4, 6, 7].includes(orientation),
    orientation > 4,
  ];
  const pixels = new Uint32Array(width * height);
  await readRows(await streamablePng({ bytes, bitmap }, bitmap), { x: 0, y: 0, width, height }, (rgba, row) => {
    const colours = new Uint32Array(rgba.buffer);
    const y = flipsY ? height - 1 - row : row;
    for (let column = 0; column < width; column++) {
      const x = flipsX ? width - 1 - column : column;
      pixels[swaps ? x * height + y : y * width + x] = colours[column] as number;
    }
  });
  return toPng(new Uint8Array(pixels.buffer), swaps ? { width: height, height: width } : bitmap, 0);
}
