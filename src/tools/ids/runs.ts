import { interrupt } from "../../features/runs/interrupt.ts";
import { waitFor } from "../../features/runs/wait.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { IdKind } from "../../services/work/kind.ts";

export const runs: IdKind = {
  find: async () => [],
  wait: (prompt_id, options, context) => waitFor({ prompt_id, ...options }, context),
  cancel: (prompt_id, options, context) => interrupt({ prompt_id, ...options }, context),
};

/** `interrupt_workflow` without an id. */
export function stopOurJobs(options: { clear_queue?: boolean }, context: Context): Promise<Reply> {
  return interrupt(options, context);
}
