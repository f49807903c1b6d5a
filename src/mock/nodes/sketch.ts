// What flows along the mock's wires in place of models, conditionings, latents, images and sounds.
import type { JsonObject } from "../../base/json.ts";
import { paint } from "../media/paint.ts";
import { blend, type Picture, resize } from "../media/picture.ts";
import { PythonError } from "../python.ts";

const DEFAULT_SIDE = 512;
const MAX_PIXELS = 2 ** 26;
const MEASURES = ["width", "height", "batch_size", "denoise", "fps", "duration", "sample_rate"] as const;

/** All that is known so far of the result. Any node can add to it, so any graph ends in a picture. */
export class Sketch {
  /** Decides the shapes. */
  readonly signature: string;
  /** The positive prompt, which decides the colours. */
  words = "";
  measures: Partial<Record<(typeof MEASURES)[number], number>> = {};
  /** Real pixels from upstream. */
  source?: Picture[];
  /** Whether a model has been at work since `source`. */
  generated = false;
  #frames?: Picture[];

  constructor(signature: string, inputs: JsonObject = {}) {
    this.signature = signature;
    for (const [name, value] of Object.entries(inputs)) {
      if (name.includes("negative")) continue;
      if (typeof value === "string" && /text|prompt/.test(name)) this.words += ` ${value}`;
      if (!(value instanceof Sketch)) continue;
      if (!this.words.includes(value.words)) this.words += value.words;
      Object.assign(this.measures, value.measures);
      this.source ??= value.#frames ?? value.source;
      this.generated ||= value.generated && !value.#frames;
    }
    this.generated ||= "seed" in inputs || "noise_seed" in inputs;
    for (const name of MEASURES) if (Number(inputs[name]) > 0) this.measures[name] = Number(inputs[name]);
  }

  static of(signature: string, frames: Picture[]): Sketch {
    const sketch = new Sketch(signature);
    sketch.#frames = frames;
    sketch.measures = { width: frames[0]?.width, height: frames[0]?.height, batch_size: frames.length };
    return sketch;
  }

  size(): { width: number; height: number; count: number } {
    const { width = DEFAULT_SIDE, height = DEFAULT_SIDE, batch_size: count = 1 } = this.measures;
    if (width * height * count > MAX_PIXELS) {
      throw new PythonError("torch.OutOfMemoryError", "Allocation on device: the mock draws 64 megapixels at most");
    }
    return { width: Math.ceil(width), height: Math.ceil(height), count };
  }

  frames(): Picture[] {
    const { width, height, count } = this.size();
    this.#frames ??= Array.from({ length: count }, (_, index) => {
      const source = this.source && resize(this.source[index % this.source.length] as Picture, width, height);
      if (source && !this.generated) return source;
      const fresh = paint(this.words, `${this.signature}:${index}`, width, height);
      return source ? blend(source, fresh, this.measures.denoise ?? 1) : fresh;
    });
    return this.#frames;
  }
}

export function framesOf(value: unknown): Picture[] {
  if (value instanceof Sketch) return value.frames();
  throw new PythonError("AttributeError", "'str' object has no attribute 'shape'");
}
