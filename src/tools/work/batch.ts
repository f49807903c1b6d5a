import { BATCH_TOOL, reportOn } from "../../features/batches/report.ts";
import { type Order, performBatch } from "../../features/batches/runner.ts";
import { waitOptionsOf } from "../../features/runs/follow.ts";
import { describeBatch } from "../wording/batches.ts";
import { defineTask } from "./tasks.ts";

export default defineTask({
  name: "batch",
  tool: BATCH_TOOL,
  idArgument: "prompt_id",
  async perform(order: Order, context) {
    await performBatch(order, context);
    return order.id;
  },
  word: async (id, context) => describeBatch(await reportOn(id, waitOptionsOf({}), context)),
});
