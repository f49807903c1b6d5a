import * as z from "zod";
import { formatBytes, quote } from "../../base/text.ts";
import { uploadImage } from "../../features/runs/upload.ts";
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
  output: z.object({ filename: z.string(), kind: z.enum(["image", "video", "audio"]) }),
  async run(args, context) {
    const { filename, kind, bytes } = await uploadImage(args, context);
    return {
      text: `Uploaded ${formatBytes(bytes)}. Use it in overrides as {"${kind}":${quote(filename, 300)}}.`,
      data: { filename, kind },
    };
  },
});
