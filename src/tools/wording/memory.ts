// Advice for weights that may not fit the server's memory.
import * as z from "zod";
import { formatBytes } from "../../base/text.ts";
import type { MemoryAdvice } from "../../features/needs/memory.ts";
import { modelPath } from "../../features/needs/models.ts";

const weights = z.object({ folder: z.string().optional(), name: z.string(), bytes: z.number() });

export const memorySchema = z.object({
  largest: weights,
  totalBytes: z.number(),
  vramBytes: z.number().optional(),
  ramBytes: z.number().optional(),
  smaller: weights.extend({ isInstalled: z.boolean() }).optional(),
});

export function describeMemory(advice: MemoryAdvice | undefined): string | undefined {
  if (!advice) return undefined;
  const { largest, totalBytes, vramBytes, ramBytes, smaller } = advice;
  const sentences = [
    "Memory, estimated from file sizes:",
    vramBytes &&
      `${modelPath(largest)} is ${formatBytes(largest.bytes)} against ${formatBytes(vramBytes)} of VRAM, so it may run slowly.`,
    ramBytes &&
      `All weights are ${formatBytes(totalBytes)} against ${formatBytes(ramBytes)} of RAM, so it may swap or fail.`,
    smaller
      ? `${modelPath(smaller)} is ${formatBytes(smaller.bytes)}${smaller.isInstalled ? " and installed" : ", and has a bundled link"}.`
      : "comfyui_find_models may find a smaller precision (fp8, GGUF).",
  ];
  return sentences.filter(Boolean).join(" ");
}
