import * as z from "zod";
import { defineTool } from "../tool.ts";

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
  run: async (args, context) => (await import("../../features/runs/show/index.ts")).showOutput(args, context),
});
