// The arguments of a tool whose work goes on in the background.
import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import type { Context, Reply } from "../../services/context.ts";
import { waitArguments } from "../arguments.ts";

export const followArguments = {
  id: z.string().trim().optional().describe("A running task to wait for"),
  cancel: z.boolean().optional().describe("With id"),
  timeout: waitArguments.timeout,
};

/** Undefined if the call is not about a task under way. */
export async function follow(
  tool: string,
  { id, cancel, timeout }: { id?: string; cancel?: boolean; timeout?: number },
  context: Context,
): Promise<Reply | undefined> {
  const { cancelTask, runningTasks, waitForTask } = await import("../../services/work/tasks.ts");
  if (id) return cancel ? cancelTask(id, context) : waitForTask(id, context, timeout);
  if (!cancel) return undefined;
  throw new Refusal(
    "uncoded",
    `Give the id to cancel. Running: ${(await runningTasks(context, tool)).join("; ") || "none"}.`,
  );
}
