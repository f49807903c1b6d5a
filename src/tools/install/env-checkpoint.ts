import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { lines, pageOf } from "../../base/text.ts";
import { deleteCheckpoint, listCheckpoints } from "../../features/install/checkpoints.ts";
import { refusalAfter } from "../../features/install/journal.ts";
import { riskOfStopping } from "../../features/install/process/control.ts";
import { createCheckpoint, planRestore } from "../../features/install/restore.ts";
import { type Proposed, propose } from "../../services/consent/proposal.ts";
import type { Context, Reply } from "../../services/context.ts";
import { confirm, pageArguments } from "../arguments.ts";
import { follow } from "../provision/following.ts";
import { defineTool } from "../tool.ts";
import { changesSchema } from "../wording/install.ts";
import { bulleted, describeCheckpoint, describeGap, describeRestorePlan } from "../wording/restore.ts";
import restoring from "../work/restore.ts";
import { startAgreedWork, unfinishedTask } from "../work/tasks.ts";
import { task, text } from "./arguments.ts";

const sentences = z.array(z.string());

export default defineTool({
  description: "Record the local install's packages and node packs, or put a record back. Each install makes one.",
  effect: "changes",
  reachesInternet: true,
  input: {
    action: z.enum(["create", "list", "restore", "delete"]).optional(),
    id: text,
    label: z.string().min(1).max(80).optional(),
    offset: pageArguments.offset,
    confirm,
    task,
  },
  output: z.union([
    z.object({
      id: z.string(),
      changed: z.literal(true),
      checkpoint: z.string(),
      packages: changesSchema,
      packs: sentences,
      failed: sentences,
    }),
    z.object({ changed: z.literal(false), failed: sentences }),
    z.object({
      checkpoints: z.array(z.object({ id: z.string(), created: z.string(), label: text, automatic: z.boolean() })),
    }),
    z.object({ checkpoint: z.string() }),
    z.object({ deleted: z.string() }),
    unfinishedTask,
  ]),
  async run({ action = "list", id, label, offset, task }, context) {
    const followed = await follow("env_checkpoint", { id: task }, context);
    if (followed) return followed;
    if (action === "list") return list(offset, context);
    if (action === "create") {
      const created = await createCheckpoint(label, context);
      return { text: `Created ${describeCheckpoint(created)}`, data: { checkpoint: created.id } };
    }
    const name = id ?? label;
    if (!name)
      throw new Refusal("invalid_argument", `Give the id of the checkpoint to ${action}; action list shows them.`);
    if (action === "restore") return proposeRestore(name, context);
    const deleted = await deleteCheckpoint(name, context);
    return { text: `Deleted ${describeCheckpoint(deleted)}`, data: { deleted: deleted.id } };
  },
});

async function list(offset: number | undefined, context: Context): Promise<Reply> {
  const { checkpoints, interrupted } = await listCheckpoints(context);
  const { items, more } = pageOf(checkpoints, { offset }, 20);
  const warning = interrupted && refusalAfter(interrupted).message;
  return {
    text: lines(warning, ...items.map(describeCheckpoint), more) || "No checkpoints yet.",
    data: { checkpoints: items.map(({ id, created, label, automatic }) => ({ id, created, label, automatic })) },
  };
}

async function proposeRestore(name: string, context: Context): Promise<Proposed<Reply>> {
  const plan = await planRestore(name, context);
  const { id } = plan.target;
  if (plan.empty) {
    const failed = plan.held.map(describeGap);
    return {
      text: bulleted(`Nothing was changed. Not as in ${id}:`, failed) ?? `The install already matches ${id}.`,
      data: { changed: false, failed },
      isError: failed.length > 0,
    };
  }
  return propose({
    risks: [{ kind: "install" }, ...(plan.jobs ? [await riskOfStopping(plan.jobs, context)] : [])],
    plan: describeRestorePlan(plan),
    subject: plan.subject,
    proceed: () => startAgreedWork(restoring, { title: `restoring ${id}`, input: plan }, context),
  });
}
