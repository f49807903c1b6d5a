// The arithmetic from `width`, `height`, `aspect_ratio` and `megapixels` to a size.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { toNumber } from "./coerce.ts";

/** As ComfyUI's own nodes count it. */
const MEGAPIXEL = 1024 * 1024;

export interface Size {
  width?: number;
  height?: number;
}

export interface SizeRequest extends Size {
  aspect_ratio?: number;
  megapixels?: number;
}

const SHAPES: Record<string, number> = { square: 1, portrait: 2 / 3, landscape: 3 / 2, widescreen: 16 / 9 };

/** Width over height, from `2:3`, `2/3`, `2x3`, `0.67`, `portrait` or `2:3 (Portrait Photo)`. */
export function toRatio(value: unknown): number {
  const text = String(value).trim().toLowerCase();
  const [, width, height] = /(\d+(?:\.\d+)?)\s*[:/x×]\s*(\d+(?:\.\d+)?)/.exec(text) ?? [];
  const ratio = width ? Number(width) / Number(height) : Number(SHAPES[text] ?? text);
  if (ratio > 0 && Number.isFinite(ratio)) return ratio;
  throw new Refusal("invalid_argument", `takes width:height, such as "2:3" or "16:9", not ${quote(value, 40)}.`);
}

export function toPositive(value: unknown): number {
  const number = toNumber(value);
  if (number > 0) return number;
  throw new Refusal("invalid_argument", `takes a number above 0, not ${number}.`);
}

export function roundTo(value: number, multiple: number): number {
  return Math.max(1, Math.round(value / multiple)) * multiple;
}

/** A side that was given stays exact, and one that is worked out is rounded. What was not asked for stays as it is. */
export function workOutSize(request: SizeRequest, present: Size, multiple: number): Size {
  const { width, height, aspect_ratio, megapixels } = request;
  if (!aspect_ratio && !megapixels) return { width, height };
  const round = (side: number): number => roundTo(side, multiple);
  const asked = megapixels && megapixels * MEGAPIXEL;
  if (width) return { width, height: round(asked ? asked / width : width / Number(aspect_ratio)) };
  if (height) return { width: round(asked ? asked / height : height * Number(aspect_ratio)), height };
  const area = asked || Number(present.width) * Number(present.height) || MEGAPIXEL;
  const ratio = aspect_ratio ?? Number(present.width) / Number(present.height);
  if (!ratio)
    throw new Refusal("invalid_argument", "needs an aspect_ratio too: this workflow takes its shape from its input.");
  return { width: round(Math.sqrt(area * ratio)), height: round(Math.sqrt(area / ratio)) };
}

/** More than two of the four can only be honoured when they agree. */
export function isConsistent({ width, height, aspect_ratio, megapixels }: SizeRequest): boolean {
  const near = (a: number, b: number): boolean => Math.abs(a / b - 1) < 0.06;
  const w = width ?? Number(height) * Number(aspect_ratio);
  const h = height ?? Number(width) / Number(aspect_ratio);
  if (!w || !h) return true;
  return near(w / h, aspect_ratio ?? w / h) && (!megapixels || near(w * h, megapixels * MEGAPIXEL));
}
