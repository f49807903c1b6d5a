import * as z from "zod";
import { confirm, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { follow, followArguments } from "./following.ts";

export default defineTool({
  description:
    "Install the node packs and models that a workflow, pack or manifest lacks: one plan, with consent. Repeat to continue.",
  effect: "changes",
  reachesInternet: true,
  input: {
    workflow_ref: workflowRef.optional(),
    pack: z.string().optional(),
    manifest: z.string().optional().describe("Path or text of a manifest.yaml"),
    include_inactive: z.boolean().optional().describe("For switched-off nodes too"),
    dry_run: z.boolean().optional(),
    confirm,
    ...followArguments,
  },
  async run(args, context) {
    const followed = await follow("apply_manifest", args, context);
    if (followed) return followed;
    const { openSubject } = await import("../../features/provision/subject.ts");
    const { applyManifest } = await import("../../features/provision/index.ts");
    return applyManifest(await openSubject(args, context, "a workflow_ref, a pack or a manifest"), args, context);
  },
});
