import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { showOutput } from "../../features/runs/show/index.ts";
import { showBatch } from "../ids/batches.ts";
import { defineTool } from "../tool.ts";
import { batchData } from "../wording/batches.ts";
import { comparisonData, describeComparison, describeFound, foundData } from "../wording/history.ts";
import { resultData } from "../wording/runs.ts";
import { describeShown } from "../wording/shown.ts";
import { timingShape } from "../wording/timing.ts";

const serverFile = z.object({ node: z.string(), filename: z.string(), subfolder: z.string(), type: z.string() });

function refuseWith(name: string, others: object): void {
  const [other] = Object.entries(others).find(([, value]) => value) ?? [];
  if (other) throw new Refusal("invalid_argument", `${name} does not go with ${other}. Leave one out.`);
}

export default defineTool({
  description:
    "Find or look at a result: an image or a full-size crop, video frames, audio length, a sweep's sheet, time by node. No arguments: recent runs.",
  effect: "reads",
  input: {
    prompt_id: z.string().trim().optional(),
    filename: z.string().optional().describe("One file of the run, or of the server's output folder"),
    path: z.string().trim().optional().describe("Any input file"),
    query: z.string().optional().describe('Search past work: "fox last week", "failed lora:ink"'),
    compare_to: z.string().trim().optional().describe("Another id or path"),
    crop: z.array(z.int().min(0)).length(4).optional().describe("[x,y,width,height] in pixels"),
    grid: z.boolean().optional().describe("Draw coordinates"),
    frames: z.int().min(1).max(36).optional().describe("Default 6"),
  },
  output: z.union([
    batchData,
    resultData,
    z.object({ runs: z.array(z.object({ prompt_id: z.string(), status: z.string(), files: z.array(serverFile) })) }),
    foundData,
    comparisonData,
    z.object({ width: z.number(), height: z.number(), ...timingShape }),
    z.object({ frames: z.number(), ...timingShape }),
    z.object({ seconds: z.number().optional(), ...timingShape }),
  ]),
  async run({ query, compare_to, ...args }, context) {
    if (query?.trim()) {
      refuseWith("query", { compare_to, ...args });
      const { findPast } = await import("../../features/history/found.ts");
      return describeFound(await findPast(query, context));
    }
    if (compare_to) {
      refuseWith("compare_to", { crop: args.crop, frames: args.frames, grid: args.grid });
      const { compareResults } = await import("../../features/history/compare.ts");
      return describeComparison(await compareResults(args, compare_to, context));
    }
    const { prompt_id, filename, crop, frames } = args;
    const batch = prompt_id && !filename && !crop && !frames && (await showBatch(prompt_id, context));
    return batch || describeShown(await showOutput(args, context));
  },
});
