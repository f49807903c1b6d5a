import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { defineTool } from "../tool.ts";
import { follow, followArguments } from "./following.ts";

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
  async run({ url, ...args }, context) {
    const followed = await follow("download_model", args, context);
    if (followed) return followed;
    if (!url) throw new Refusal("uncoded", "Give the url of a model, or the id of a download.");
    return (await import("../../features/models/download/index.ts")).downloadModel({ url, ...args }, context);
  },
});
