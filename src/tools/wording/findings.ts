// What ComfyUI passed over in a run.
import * as z from "zod";
import { listSome, quote } from "../../base/text.ts";
import { type FindingCode, shortfallsOf } from "../../features/runs/findings.ts";
import type { Run } from "../../services/store/run.ts";

const MOST_NODES = 4;

const WORDS: Record<FindingCode, string> = {
  lora_misfit: "a LoRA does not fit this model, and did not apply",
  lora_keys: "part or all of a LoRA did not apply, as when it is for another model",
  lora_missing: "a LoRA was not found, and did not apply",
  embedding: "an embedding is missing or does not fit, and did not apply",
  controlnet: "a ControlNet lacks an input that it needs",
  nan: "it computed NaN values, which make a black or broken picture",
  weights: "a model file lacks some weights",
  tiled: "the VAE ran out of memory, and worked in tiles",
  branch: "ComfyUI skipped an output",
};

const finding = z.object({
  code: z.string(),
  nodes: z.array(z.string()),
  line: z.string().optional(),
  count: z.number(),
  isRepeated: z.boolean().optional(),
});

export const findingsShape = { findings: z.array(finding).optional() };

const wordsFor = (code: string): string => WORDS[code as FindingCode] ?? code;

/** Completes "It ran, but …". */
export function describeShortfalls(run: Run): string {
  return [...new Set(shortfallsOf(run).map(({ code }) => wordsFor(code)))].join("; ");
}

export const describeSkipped = (reasons: string): string => `Skipped by ComfyUI:\n${reasons}`;

export function describeFindings(run: Run): string {
  const rows = (run.outcome.findings ?? []).flatMap((finding) => {
    const { code, nodes, line, count, isRepeated } = finding;
    if (code === "branch") return describeSkipped(line ?? "");
    const where = nodes.length <= MOST_NODES ? ` (node ${nodes.join(" or ")})` : "";
    const lead = shortfallsOf(run).includes(finding) ? "ComfyUI logged" : `Note: ${wordsFor(code)}. ComfyUI logged`;
    const when = isRepeated ? ", when this cached work was done" : "";
    const more = count > 1 ? ` and ${count - 1} more like it` : "";
    return line ? `${lead}${when}${where}: ${quote(line, 200)}${more}` : [];
  });
  return listSome(rows, 4, "\n");
}
