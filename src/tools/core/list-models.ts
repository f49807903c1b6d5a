import * as z from "zod";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "List installed model files by folder.",
  effect: "reads",
  input: {
    folder: z.string().optional().describe("checkpoints, loras, vae, diffusion_models…"),
    query: z.string().optional().describe("Words in the file name"),
    ...pageArguments,
  },
  run: async (args, context) => (await import("../../features/models/list.ts")).listModels(args, context),
});
