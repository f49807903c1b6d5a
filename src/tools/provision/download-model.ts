import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { planModel } from "../../features/models/download/index.ts";
import { defineTool } from "../tool.ts";
import { describeDryRun, pathOf, RESUMABLE } from "../wording/download.ts";
import download from "../work/download.ts";
import { startWork, unfinishedTask } from "../work/tasks.ts";
import { follow, followArguments } from "./following.ts";

const file = {
  url: z.string(),
  folder: z.string(),
  filename: z.string(),
  size: z.number().optional(),
  sha256: z.string().optional(),
};

export default defineTool({
  description:
    "Download a model from a Hugging Face, Civitai or GitHub file or page link. Resumes, and checks the hash.",
  effect: "adds",
  reachesInternet: true,
  input: {
    url: z.string().optional(),
    folder: z.string().trim().optional().describe("checkpoints, loras, vae…"),
    filename: z.string().trim().optional(),
    sha256: z.string().optional(),
    dry_run: z.boolean().optional(),
    ...followArguments,
  },
  output: z.union([
    z.object({
      id: z.string(),
      state: z.enum(["installed", "present"]),
      ...file,
      path: z.string().optional(),
      // Absent from the results that release 0.1.0 stored.
      checked: z.enum(["sha256", "format", "size", "name"]).optional(),
      resumedAt: z.number().optional(),
    }),
    z.object({
      state: z.literal("planned"),
      ...file,
      by: z.enum(["present", "disk", "manager", "hand"]),
      free: z.number().optional(),
    }),
    unfinishedTask,
  ]),
  async run({ url, folder, filename, sha256, dry_run, ...following }, context) {
    const followed = await follow("download_model", following, context);
    if (followed) return followed;
    if (!url) throw new Refusal("invalid_argument", "Give the url of a model, or the id of a download.");
    const input = { url, folder, filename, sha256 };
    const planned = await planModel(input, context);
    const { by } = planned.download.way;
    if (dry_run)
      return { text: describeDryRun(planned), data: { ...planned.file, state: "planned", by, free: planned.free } };
    const title = `${pathOf(planned.file)} from ${planned.file.url} for ${context.comfy.server.url}`;
    const ifCancelled = by === "manager" ? "ComfyUI-Manager cannot be stopped, and goes on." : RESUMABLE;
    return startWork(download, { title, input, ifCancelled }, context, following.timeout);
  },
});
