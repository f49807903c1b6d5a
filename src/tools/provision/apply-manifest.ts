import * as z from "zod";
import { openSubject } from "../../features/provision/subject.ts";
import { confirm, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { provisionData } from "../wording/provision.ts";
import { applyManifest } from "../work/provision.ts";
import { unfinishedTask } from "../work/tasks.ts";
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
  output: z.union([...provisionData.options, unfinishedTask]),
  async run(args, context) {
    const followed = await follow("apply_manifest", args, context);
    if (followed) return followed;
    const { dry_run: dryRun, include_inactive: includeInactive, timeout } = args;
    const subject = await openSubject(args, context, "a workflow_ref, a pack or a manifest");
    return applyManifest(subject, { dryRun, includeInactive, timeout }, context);
  },
});
