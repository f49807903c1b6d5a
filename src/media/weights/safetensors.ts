// A safetensors header: a 64-bit length, then that much JSON.
import { isObject } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Source } from "../source.ts";
import { damaged, type Header, headerTooLarge } from "./header.ts";

const LENGTH_BYTES = 8;
const METADATA = "__metadata__";
/** Every tensor's entry has this key. Inside a string its quotes would be escaped. */
const IN_EVERY_ENTRY = Buffer.from('"data_offsets"');
const CLOSING_BRACE = 0x7d;
const SAMPLES = 16;
/** About seven entries, so that some layer is there with all its tensors. */
const SAMPLE_BYTES = 900;

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

/** `dataBytes` is how much of the file follows the header. */
export function headerFromJson(entries: unknown, dataBytes: number): Header {
  if (!isObject(entries)) throw damaged("its header is damaged");
  const header: Header = { tensors: new Map(), metadata: {} };
  for (const name in entries) {
    const entry = entries[name];
    if (name === METADATA) {
      const texts = Object.entries(isObject(entry) ? entry : {}).filter(([, value]) => typeof value === "string");
      header.metadata = Object.fromEntries(texts) as Header["metadata"];
      continue;
    }
    const { dtype, shape, data_offsets: offsets } = isObject(entry) ? entry : ({} as Record<string, unknown>);
    const end = Array.isArray(offsets) && offsets[1];
    if (typeof dtype !== "string" || !Array.isArray(shape) || !shape.every(isCount) || !isCount(end))
      throw damaged("its header is damaged");
    if (end > dataBytes) throw damaged("it is cut short");
    header.tensors.set(name, { type: dtype, shape });
  }
  return header;
}

/** The same JSON with fewer tensors: the metadata, and runs of entries from evenly spaced places. */
function sampleOf(json: Buffer): string {
  const entryEndAfter = (at: number): number => {
    const key = json.indexOf(IN_EVERY_ENTRY, at);
    return (key >= 0 && json.indexOf(CLOSING_BRACE, key) + 1) || json.length;
  };
  const first = entryEndAfter(0);
  const last = json.lastIndexOf(IN_EVERY_ENTRY);
  const metadata = json.indexOf(`"${METADATA}"`);
  const step = (last - first) / SAMPLES;
  if (step < 2 * SAMPLE_BYTES || (metadata > first && metadata < last)) return json.toString();
  let text = json.toString("utf8", 0, first);
  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = entryEndAfter(first + Math.floor(sample * step));
    text += json.toString("utf8", start, entryEndAfter(Math.min(start + SAMPLE_BYTES, last)));
  }
  return text + json.toString("utf8", entryEndAfter(last - SAMPLE_BYTES));
}

/** A LoRA repeats a few kinds of layer thousands of times, so with `sample` only some of them are parsed. */
export function readSafetensors(source: Source, { sample = false } = {}): Header {
  const opening = source.read(0, LENGTH_BYTES + 1);
  if (opening[LENGTH_BYTES] !== 0x7b) throw damaged("it is not a safetensors file");
  const length = Number(opening.readBigUInt64LE());
  if (length > LIMITS.modelHeaderBytes) throw headerTooLarge();
  const dataBytes = source.size - LENGTH_BYTES - length;
  if (dataBytes < 0) throw damaged("it is cut short");
  const json = source.read(LENGTH_BYTES, length);
  let entries: unknown;
  try {
    entries = JSON.parse(sample ? sampleOf(json) : json.toString());
  } catch {
    // Odd names can mislead the sampling, so only the whole header counts as damaged.
    if (sample) return readSafetensors(source);
  }
  return headerFromJson(entries, dataBytes);
}
