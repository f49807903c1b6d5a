// The arguments of a tool whose work goes on in the background.
import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import type { Proposed } from "../../services/consent/proposal.ts";
import type { Context, Reply } from "../../services/context.ts";
import { tasksUnderWay } from "../../services/work/records.ts";
import { followTask } from "../../services/work/task.ts";
import { waitArguments } from "../arguments.ts";
import { resolveId } from "../ids/resolve.ts";
import { replyTo } from "../work/tasks.ts";

export const followArguments = {
  id: z.string().trim().optional().describe("A running task to wait for"),
  cancel: z.boolean().optional().describe("With id"),
  timeout: waitArguments.timeout,
};

/** Undefined if the call is not about a task under way. A task of this tool that planned goes on to consent. */
export async function follow(
  tool: string,
  { id: given, cancel, timeout }: { id?: string; cancel?: boolean; timeout?: number },
  context: Context,
): Promise<Proposed<Reply> | undefined> {
  if (given) {
    const { id, name, kind } = await resolveId(given, "task", context);
    if (cancel) return kind.cancel(id, {}, context);
    if (name !== "task") return kind.wait(id, { timeout }, context);
    const record = await followTask(id, context, timeout);
    return record.tool === tool ? replyTo(record, context) : kind.wait(id, { timeout: 0 }, context);
  }
  if (!cancel) return undefined;
  const running = (await tasksUnderWay(context.state))
    .filter((task) => task.tool === tool)
    .map(({ id, title, progress }) => `${id}: ${progress?.message ?? title}`);
  throw new Refusal("invalid_argument", `Give the id to cancel. Running: ${running.join("; ") || "none"}.`);
}
