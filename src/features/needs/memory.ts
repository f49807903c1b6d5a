// Whether a workflow's weights fit the server's memory. It is an estimate from file sizes, and refuses nothing.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { isModelFile } from "../../workflow/validate/values.ts";
import { describeModel } from "../models/describe.ts";
import { isGguf } from "../models/read/reader.ts";
import { bundledPrecisions } from "./bundled.ts";
import { type ModelNeed, usualFolder } from "./models.ts";
import { GGUF_FOLDERS, installedPrecisions } from "./precisions.ts";

/** What ComfyUI keeps free of weights: a reserve, and the least that it sets aside for sampling. */
const RESERVED_VRAM = 1.2 * 2 ** 30;
/** For the system, and ComfyUI itself. */
const RESERVED_RAM = 4 * 2 ** 30;
const PATIENCE_MS = 2000;

interface Weights {
  folder?: string;
  name: string;
  bytes: number;
}

/** Only given where something does not fit. */
export interface MemoryAdvice {
  /** ComfyUI swaps encoder, model and VAE in turn, so the largest alone has to fit the GPU. */
  largest: Weights;
  totalBytes: number;
  /** Each is set only if it is too small. */
  vramBytes?: number;
  ramBytes?: number;
  /** The largest one's model in another precision: the best that fits, or else the smallest. */
  smaller?: Weights & { isInstalled: boolean };
}

/** For a workflow that lacks nothing. */
export function modelsNamedIn(prompt: Prompt): ModelNeed[] {
  const named = Object.values(prompt).flatMap(({ class_type, inputs }) =>
    Object.entries(inputs).flatMap(([input, name]) =>
      isModelFile(name) ? { name: String(name), folder: usualFolder(`${class_type}.${input}`), present: true } : [],
    ),
  );
  return [...new Map(named.map((model) => [`${model.folder}/${model.name}`, model])).values()];
}

async function weigh({ folder, name, present, size }: ModelNeed, context: Context): Promise<Weights> {
  const listedIn = (isGguf(name) && GGUF_FOLDERS[folder ?? ""]) || folder;
  const bytes = present && listedIn ? (await describeModel(listedIn, name, context)).bytes : size;
  return { folder, name, bytes: bytes ?? 0 };
}

async function smallerThan(largest: Weights, room: number, context: Context): Promise<MemoryAdvice["smaller"]> {
  const [installed, bundled] = await Promise.all([installedPrecisions(largest, context), bundledPrecisions(largest)]);
  const smaller = [
    ...installed.map(({ folder, name, bytes = 0 }) => ({ folder, name, bytes, isInstalled: true })),
    ...bundled.map(({ folder, name, size = 0 }) => ({ folder, name, bytes: size, isInstalled: false })),
  ]
    .filter(({ bytes }) => bytes > 0 && bytes < largest.bytes * 0.9)
    .sort((a, b) => b.bytes - a.bytes);
  return smaller.find(({ bytes }) => bytes <= room) ?? smaller.find(({ bytes }) => bytes === smaller.at(-1)?.bytes);
}

async function estimate(models: ModelNeed[], context: Context): Promise<MemoryAdvice | undefined> {
  const weights = await Promise.all(models.filter(({ inactive }) => !inactive).map((model) => weigh(model, context)));
  const [largest] = weights.sort((a, b) => b.bytes - a.bytes);
  if (!largest?.bytes) return undefined;
  const { system, devices: [device] = [] } = await context.comfy.stats();
  const totalBytes = weights.reduce((sum, { bytes }) => sum + bytes, 0);
  const vram = (device?.type !== "cpu" && device?.vram_total) || Infinity;
  const ram = system.ram_total || Infinity;
  const [spareVram, spareRam] = [vram - RESERVED_VRAM - largest.bytes, ram - RESERVED_RAM - totalBytes];
  const spare = Math.min(spareVram, spareRam);
  if (spare >= 0) return undefined;
  return {
    largest,
    totalBytes,
    vramBytes: spareVram < 0 ? vram : undefined,
    ramBytes: spareRam < 0 ? ram : undefined,
    smaller: await smallerThan(largest, largest.bytes + spare, context),
  };
}

/** A server that is slow to tell, or does not, gets no advice. */
export function adviseOnMemory(models: ModelNeed[], context: Context): Promise<MemoryAdvice | undefined> {
  const advice = estimate(models, context).catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
  return within(PATIENCE_MS, advice);
}
