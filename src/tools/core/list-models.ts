import * as z from "zod";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  name: "list_models",
  group: "core",
  description: "List installed model files by folder.",
  effect: "reads",
  input: {
    folder: z.string().optional().describe("checkpoints, loras, vae, diffusion_models…"),
    query: z.string().optional().describe("Words in the file name"),
    ...pageArguments,
  },
  run: async (args, context) => (await import("../../overview/models.ts")).listModels(args, context),
});
