// A mask as one byte a pixel: 255 where the picture is to change, 0 where it stays.
import type { Size } from "../base/runtime/image.ts";
import { release } from "../base/runtime/memory.ts";
import type { Picture, Rect } from "./picture.ts";
import { readRows, streamablePng } from "./pixels.ts";

type Box = [x: number, y: number, width: number, height: number];
export type Shape = { box: Box } | { ellipse: Box } | { polygon: [x: number, y: number][] };

/** Where a level line enters and leaves the shape, from left to right. */
function crossings(shape: Shape, level: number): number[] {
  if ("polygon" in shape) {
    const found = shape.polygon.flatMap(([x, y], index) => {
      const [lastX, lastY] = shape.polygon.at(index - 1) as [number, number];
      return y <= level === lastY <= level ? [] : [x + ((level - y) * (lastX - x)) / (lastY - y)];
    });
    return found.sort((a, b) => a - b);
  }
  const [x, y, width, height] = "box" in shape ? shape.box : shape.ellipse;
  if (level < y || level >= y + height) return [];
  const reach = "box" in shape ? 1 : Math.sqrt(1 - ((2 * (level - y)) / height - 1) ** 2);
  return [x + (width * (1 - reach)) / 2, x + (width * (1 + reach)) / 2];
}

export class Mask implements Size {
  readonly width: number;
  readonly height: number;
  readonly levels: Uint8Array;

  constructor({ width, height }: Size) {
    this.width = width;
    this.height = height;
    this.levels = new Uint8Array(width * height);
  }

  /** A pixel is inside if its centre is. False if none is. */
  addShape(shape: Shape): boolean {
    let isSeen = false;
    for (let y = 0; y < this.height; y++) {
      const edges = crossings(shape, y + 0.5).map((x) => Math.min(this.width, Math.max(0, Math.ceil(x - 0.5))));
      for (let index = 0; index < edges.length; index += 2) {
        const [from = 0, to = 0] = edges.slice(index);
        this.levels.fill(255, y * this.width + from, y * this.width + to);
        isSeen ||= to > from;
      }
    }
    return isSeen;
  }

  /** Adds what is transparent, as ComfyUI's mask editor saves it, or else what is white. It is scaled to fit. */
  async addPicture(picture: Picture): Promise<void> {
    const { width, height, levels } = this;
    const png = await streamablePng(picture, this);
    const whole = { x: 0, y: 0, width, height };
    let isClear = false;
    if (picture.alpha) {
      await readRows(png, whole, (rgba) => {
        for (let at = 3; at < rgba.length && !isClear; at += 4) isClear = (rgba[at] as number) < 250;
      });
    }
    await readRows(png, whole, (rgba, y) => {
      for (let at = 0, to = y * width; at < rgba.length; at += 4, to++) {
        const level = isClear
          ? 255 - (rgba[at + 3] as number)
          : Math.max(rgba[at] as number, rgba[at + 1] as number, rgba[at + 2] as number);
        // Lossy formats and scaling leave a haze on black and on white.
        levels[to] = Math.max(levels[to] as number, level < 8 ? 0 : level > 247 ? 255 : level);
      }
    });
  }

  invert(): void {
    const { levels } = this;
    for (let at = 0; at < levels.length; at++) levels[at] = 255 - (levels[at] as number);
  }

  /**
   * Fades in over `radius` pixels inside the edge, so that nothing outside changes. The picture's border is no edge.
   * `box` is the mask's extent.
   */
  feather(radius: number, box: Rect): void {
    const { levels } = this;
    // One pixel more on each side, which is the outside that distances are measured from.
    const [left, top] = [Math.max(0, box.x - 1), Math.max(0, box.y - 1)];
    const width = Math.min(this.width, box.x + box.width + 1) - left;
    const height = Math.min(this.height, box.y + box.height + 1) - top;
    // The distance to the outside in thirds of a pixel, in one pass down and one up: 3 for a step, 4 for a diagonal.
    const far = Math.round(3 * (radius + 1));
    const stride = width + 1;
    const distances = new Uint16Array(stride * (height + 2) + 2).fill(far);
    for (const way of [1, -1]) {
      for (let y = way > 0 ? 0 : height - 1; y >= 0 && y < height; y += way) {
        const row = levels.subarray((top + y) * this.width + left);
        for (let x = way > 0 ? 0 : width - 1; x >= 0 && x < width; x += way) {
          const at = (y + 1) * stride + x + 1;
          const behind = at - way * stride;
          const distance =
            (row[x] as number) &&
            Math.min(
              distances[at] as number,
              (distances[at - way] as number) + 3,
              (distances[behind] as number) + 3,
              (distances[behind - 1] as number) + 4,
              (distances[behind + 1] as number) + 4,
            );
          distances[at] = distance;
          if (way < 0 && distance < far) row[x] = Math.min(row[x] as number, Math.ceil((255 * distance) / far));
        }
      }
    }
    release(new Uint8Array(distances.buffer));
  }

  /** The box around all that it covers, and that share of the picture. Undefined if it is empty. */
  extent(): { box: Rect; share: number } | undefined {
    const { width, height, levels } = this;
    const blank = Buffer.alloc(width);
    let [left, top, right, bottom, count] = [width, height, 0, 0, 0];
    for (let y = 0; y < height; y++) {
      const row = levels.subarray(y * width, (y + 1) * width);
      if (blank.equals(row)) continue;
      top = Math.min(top, y);
      bottom = y;
      for (let x = 0; x < width; x++) {
        if (!row[x]) continue;
        count++;
        if (x < left) left = x;
        if (x > right) right = x;
      }
    }
    const box = { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
    return count ? { box, share: count / levels.length } : undefined;
  }

  /** A smaller copy, in which each pixel has the highest level of those that it stands for. `box` is the mask's extent. */
  shrunkTo(size: Size, box: Rect): Mask {
    const small = new Mask(size);
    const columns = Uint16Array.from({ length: box.width }, (_, x) => ((box.x + x) * size.width) / this.width);
    for (let y = box.y; y < box.y + box.height; y++) {
      const from = this.levels.subarray(y * this.width + box.x);
      const to = small.levels.subarray(Math.floor((y * size.height) / this.height) * size.width);
      for (let x = 0; x < box.width; x++) {
        const column = columns[x] as number;
        if ((from[x] as number) > (to[column] as number)) to[column] = from[x] as number;
      }
    }
    return small;
  }
}
