import * as z from "zod";
import { defineTool } from "../tool.ts";

export default defineTool({
  description:
    "Copy an image, video or audio file into ComfyUI's inputs, from file_path or from a run. Rarely needed: media overrides upload by themselves.",
  effect: "adds",
  input: {
    file_path: z.string().optional(),
    prompt_id: z.string().trim().optional(),
    filename: z.string().optional().describe("Which output of the run, or a name for the file"),
    subfolder: z.string().optional(),
    source_type: z.enum(["output", "temp", "input"]).optional(),
  },
  run: async (args, context) => (await import("../../features/runs/upload.ts")).uploadImage(args, context),
});
