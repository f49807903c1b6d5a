import * as z from "zod";
import { confirm, map, overrideArguments, overridesOf, waitArguments, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description:
    "Run a workflow with overrides, wait, save its outputs and show them. Checks everything first and queues nothing on a fault. An override replaces the whole value. Keys: positive_prompt, negative_prompt, seed, steps, cfg, denoise, sampler_name, scheduler, batch_size, width, height, megapixels, aspect_ratio, checkpoint, image, video, audio, or <node>.<input>. Media take a path, a server file name or run:<prompt_id>, and upload by themselves. Paid nodes need the user's consent.",
  effect: "adds",
  input: {
    workflow_ref: workflowRef
      .optional()
      .describe(
        "server:<saved name>, template:…, pack:…, auto:text-to-image, canvas:, run:<prompt_id> (keeps its seed), or a JSON or media file",
      ),
    ...overrideArguments,
    sweep: map.optional().describe('Every combination, on one labelled sheet: {"seed":[1,2,3],"cfg":[4,7]}'),
    dry_run: z.boolean().optional().describe("Only show what would be sent, and its price"),
    confirm,
    await: z.boolean().optional().describe("Default true"),
    ...waitArguments,
  },
  run: async (args, context) =>
    (await import("../../features/runs/run.ts")).runWorkflow({ ...args, overrides: overridesOf(args) }, context),
});
