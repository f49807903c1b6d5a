import * as z from "zod";
import { showOutput } from "../../features/runs/show/index.ts";
import { defineTool } from "../tool.ts";
import { resultData } from "../wording/runs.ts";
import { describeShown } from "../wording/shown.ts";

const serverFile = z.object({ node: z.string(), filename: z.string(), subfolder: z.string(), type: z.string() });

export default defineTool({
  description:
    "Look at a result: an image or a full-size crop, frames of a video or animation, an audio file's length, a sweep's sheet. No arguments: recent runs.",
  effect: "reads",
  input: {
    prompt_id: z.string().trim().optional(),
    filename: z.string().optional().describe("One file of the run, or of the server's output folder"),
    crop: z.array(z.int().min(0)).length(4).optional().describe("[x,y,width,height] in pixels"),
    frames: z.int().min(1).max(36).optional().describe("Default 6"),
  },
  output: z.union([
    resultData,
    z.object({ runs: z.array(z.object({ prompt_id: z.string(), status: z.string(), files: z.array(serverFile) })) }),
    z.object({ width: z.number(), height: z.number() }),
    z.object({ frames: z.number() }),
    z.object({ seconds: z.number().optional() }),
  ]),
  run: async (args, context) => describeShown(await showOutput(args, context)),
});
